<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.cairn</groupId>
  <artifactId>cairn-runtimes</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <description>
    Stock Sparks for cairn.jar to run on, each written to target/spark.classpath. They inherit
    nothing from Cairn, so that none of its libraries can get onto their class paths.
  </description>

  <modules>
    <module>spark-3.5</module>
  </modules>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <id>class-path</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/spark.classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- There is no code here, but "mvn spotless:apply" looks for the plugin in every module. -->
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>integration-tests</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <modules>
        <module>hive</module>
        <module>spark-4.1</module>
        <module>connect</module>
        <module>thin</module>
      </modules>
    </profile>
    <profile>
      <id>platforms</id>
      <modules>
        <module>yarn</module>
        <module>s3-3.5</module>
        <module>s3-4.1</module>
        <module>s3-server</module>
      </modules>
    </profile>
  </profiles>
</project>
