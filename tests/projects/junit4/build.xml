<project default="test">
  <path id="classes" path="out:/usr/share/java/junit4.jar"/>
  <target name="test">
    <mkdir dir="out"/>
    <javac srcdir="src/main/java:src/test/java" destdir="out" classpathref="classes" debug="true" includeantruntime="false"/>
    <junit fork="true" haltonfailure="true">
      <classpath refid="classes"/>
      <formatter type="brief" usefile="false"/>
      <test name="shop.RangeTest"/>
    </junit>
  </target>
</project>
