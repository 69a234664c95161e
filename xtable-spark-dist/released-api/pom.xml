<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.apache.xtable</groupId>
    <artifactId>xtable-spark-runtime-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>xtable-released-api</artifactId>
  <description>The last release's public API as stubs. Fails the build when a bundle breaks it.</description>

  <properties>
    <maven.compiler.release>8</maven.compiler.release>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <!-- The stubs are generated, and have no bodies to check. -->
    <errorprone.flags>-XepDisableAllChecks</errorprone.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.12</artifactId>
      <version>3.5.10</version>
      <scope>provided</scope>
    </dependency>
    <!-- Not on the stubs' class path, so they compile only if every type that they name is marked. -->
    <dependency>
      <groupId>org.apache.xtable</groupId>
      <artifactId>xtable-spark3.5-runtime_2.12</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>stubs</sourceDirectory>
    <plugins>
      <plugin>
        <groupId>com.github.siom79.japicmp</groupId>
        <artifactId>japicmp-maven-plugin</artifactId>
        <version>0.27.0</version>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>cmp</goal>
            </goals>
          </execution>
        </executions>
        <configuration>
          <oldVersion>
            <file>
              <path>${project.build.directory}/${project.build.finalName}.jar</path>
            </file>
          </oldVersion>
          <newVersion>
            <file>
              <path>${project.basedir}/../spark3.5_2.12/target/xtable-spark3.5-runtime_2.12-${project.version}.jar</path>
            </file>
          </newVersion>
          <parameter>
            <includes>
              <include>org.apache.xtable.engine.api</include>
              <include>org.apache.xtable.spark</include>
            </includes>
            <!-- These are internal, and extend classes of libraries that the check does not load. -->
            <excludes>
              <exclude>org.apache.xtable.spark.settings</exclude>
              <exclude>org.apache.xtable.spark.steering</exclude>
            </excludes>
            <onlyModified>true</onlyModified>
            <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
            <breakBuildOnSourceIncompatibleModifications>true</breakBuildOnSourceIncompatibleModifications>
            <!-- By default, a jar that is missing would pass. -->
            <ignoreMissingOldVersion>false</ignoreMissingOldVersion>
            <ignoreMissingNewVersion>false</ignoreMissingNewVersion>
          </parameter>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
