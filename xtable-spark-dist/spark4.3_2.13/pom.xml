<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.apache.xtable</groupId>
    <artifactId>xtable-spark-dist</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>xtable-spark4.3-runtime_2.13</artifactId>
  <description>XTable Spark Runtime for Spark 4.3 with Scala 2.13.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.xtable</groupId>
      <artifactId>xtable-spark4.3-adapter_2.13</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
