<project default="run">
  <target name="run">
    <javac srcdir="src/main/java" destdir="." includeantruntime="false"/>
    <java classname="Family" classpath="." fork="true" failonerror="true"/>
  </target>
</project>
