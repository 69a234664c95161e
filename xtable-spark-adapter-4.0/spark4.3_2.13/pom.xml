<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.apache.xtable</groupId>
    <artifactId>xtable-spark-adapter-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../xtable-spark-adapter-shared/pom.xml</relativePath>
  </parent>

  <artifactId>xtable-spark4.3-adapter_2.13</artifactId>

  <properties>
    <release.sources>../src/main/java,../src/since4.1/java,../src/since4.2/java</release.sources>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>4.3.0</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
