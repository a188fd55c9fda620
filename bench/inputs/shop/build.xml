<project name="shop" default="run">
  <target name="compile">
    <mkdir dir="classes"/>
    <javac srcdir="src/main/java" destdir="classes" includeantruntime="false" debug="true"/>
  </target>
  <target name="jar" depends="compile">
    <jar destfile="shop.jar" basedir="classes">
      <manifest><attribute name="Main-Class" value="shop.Till"/></manifest>
    </jar>
  </target>
  <target name="run" depends="jar">
    <java jar="shop.jar" fork="true" failonerror="true" outputproperty="receipt"/>
    <echo level="warning" message="${receipt}"/>
  </target>
</project>
