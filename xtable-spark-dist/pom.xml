<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.apache.xtable</groupId>
    <artifactId>xtable-spark-runtime-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>xtable-spark-dist</artifactId>
  <packaging>pom</packaging>
  <description>The configuration of every bundle. A bundle's own POM names only its adapters.</description>

  <modules>
    <module>engine</module>
    <module>spark3.3_2.12</module>
    <module>spark3.4_2.12</module>
    <module>spark3.5_2.12</module>
    <module>spark3.5_2.13</module>
    <module>spark4.0_2.13</module>
    <module>spark4.1_2.13</module>
    <module>spark4.2_2.13</module>
    <module>spark4.3_2.13</module>
    <module>spark_2.12</module>
    <module>spark_2.13</module>
    <!-- After every bundle. -->
    <module>checks</module>
    <module>released-api</module>
  </modules>

  <profiles>
    <!-- Active in the bundles' modules, and not in this parent. -->
    <profile>
      <id>bundle</id>
      <activation>
        <file>
          <exists>${basedir}/../engine/pom.xml</exists>
        </file>
      </activation>
      <dependencies>
        <dependency>
          <groupId>org.apache.xtable</groupId>
          <artifactId>xtable-spark-common</artifactId>
          <version>${project.version}</version>
        </dependency>
        <dependency>
          <groupId>org.apache.xtable</groupId>
          <artifactId>xtable-engine-pack</artifactId>
          <version>${project.version}</version>
        </dependency>
      </dependencies>
      <build>
        <resources>
          <resource>
            <directory>../..</directory>
            <targetPath>META-INF</targetPath>
            <includes>
              <include>LICENSE</include>
            </includes>
          </resource>
        </resources>
        <plugins>
          <plugin>
            <artifactId>maven-jar-plugin</artifactId>
            <configuration>
              <!-- Otherwise a second build would keep the classes of the first. -->
              <forceCreation>true</forceCreation>
              <archive>
                <addMavenDescriptor>false</addMavenDescriptor>
                <manifest>
                  <mainClass>org.apache.xtable.spark.XTableSparkSync</mainClass>
                  <addDefaultEntries>false</addDefaultEntries>
                  <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
                </manifest>
              </archive>
            </configuration>
          </plugin>
          <plugin>
            <artifactId>maven-shade-plugin</artifactId>
            <executions>
              <execution>
                <goals>
                  <goal>shade</goal>
                </goals>
                <configuration>
                  <filters>
                    <filter>
                      <artifact>*:*</artifact>
                      <excludes>
                        <exclude>META-INF/MANIFEST.MF</exclude>
                        <exclude>META-INF/maven/${project.groupId}/**</exclude>
                        <exclude>META-INF/versions/**</exclude>
                      </excludes>
                    </filter>
                  </filters>
                  <relocations>
                    <relocation>
                      <pattern>org.yaml.snakeyaml</pattern>
                      <shadedPattern>org.apache.xtable.shaded.snakeyaml</shadedPattern>
                    </relocation>
                  </relocations>
                  <transformers>
                    <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer"/>
                    <!-- The project's licence, then the engine pack's part on the libraries. -->
                    <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                      <resource>META-INF/LICENSE</resource>
                    </transformer>
                  </transformers>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <!-- Publishes a POM with no parent and no dependencies, so Spark fetches one jar. -->
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>flatten-maven-plugin</artifactId>
            <version>1.7.3</version>
            <executions>
              <execution>
                <phase>prepare-package</phase>
                <goals>
                  <goal>flatten</goal>
                </goals>
                <configuration>
                  <outputDirectory>${project.build.directory}</outputDirectory>
                  <flattenedPomFilename>published-pom.xml</flattenedPomFilename>
                  <pomElements>
                    <description>resolve</description>
                    <dependencies>remove</dependencies>
                    <profiles>remove</profiles>
                  </pomElements>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
