<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.apache.xtable</groupId>
    <artifactId>xtable-spark-runtime-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>xtable-spark-adapter-parent</artifactId>
  <packaging>pom</packaging>
  <description>Compiles the shared sources against the Spark that each line names.</description>

  <properties>
    <!-- The folders that a line shares with some of the others, separated by commas. -->
    <release.sources>../../xtable-spark-adapter-shared/src/spark3/java</release.sources>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.xtable</groupId>
      <artifactId>xtable-spark-common</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>build-helper-maven-plugin</artifactId>
          <executions>
            <execution>
              <id>shared-sources</id>
              <goals>
                <goal>add-source</goal>
              </goals>
              <configuration>
                <sources>../../xtable-spark-adapter-shared/src/main/java,${release.sources}</sources>
              </configuration>
            </execution>
            <execution>
              <id>line-package</id>
              <goals>
                <goal>regex-property</goal>
              </goals>
              <configuration>
                <name>line.package</name>
                <value>${project.artifactId}</value>
                <regex>xtable-spark(\d+)\.(\d+)-adapter_(\d+)\.(\d+)</regex>
                <replacement>spark$1_$2_scala$3_$4</replacement>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <!-- Each line gets a package of its own, so that one bundle can carry several. -->
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <executions>
            <execution>
              <goals>
                <goal>shade</goal>
              </goals>
              <configuration>
                <relocations>
                  <relocation>
                    <pattern>org.apache.xtable.spark.adapter</pattern>
                    <shadedPattern>org.apache.xtable.spark.adapter.${line.package}</shadedPattern>
                  </relocation>
                </relocations>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Otherwise a second build would relocate the relocated jar. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Active in the lines' modules, and not in this parent. -->
    <profile>
      <id>line</id>
      <activation>
        <file>
          <exists>${basedir}/../../xtable-spark-adapter-shared/pom.xml</exists>
        </file>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>build-helper-maven-plugin</artifactId>
          </plugin>
          <plugin>
            <artifactId>maven-shade-plugin</artifactId>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
