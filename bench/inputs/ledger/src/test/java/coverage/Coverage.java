package coverage;

import java.io.File;
import java.io.IOException;
import java.util.Comparator;
import org.jacoco.agent.AgentJar;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.tools.ExecFileLoader;

/** Does what JaCoCo's Maven plugin would, which Debian lacks: unpacks the agent, or reports. */
public final class Coverage {
    private Coverage() {}

    private static String ratio(ICounter counter) {
        return counter.getCoveredCount() + "/" + counter.getTotalCount();
    }

    private static void report(File executionData, File classes) throws IOException {
        ExecFileLoader data = new ExecFileLoader();
        data.load(executionData);
        CoverageBuilder coverage = new CoverageBuilder();
        new Analyzer(data.getExecutionDataStore(), coverage).analyzeAll(classes);
        coverage.getClasses().stream().sorted(Comparator.comparing(IClassCoverage::getName))
                .forEach(type -> type.getMethods().forEach(method -> System.out.printf(
                        "%s.%s lines %s branches %s%n", type.getName(), method.getName(),
                        ratio(method.getLineCounter()), ratio(method.getBranchCounter()))));
    }

    public static void main(String[] args) throws IOException {
        if (args.length == 1) {
            AgentJar.extractTo(new File(args[0]));
        } else {
            report(new File(args[0]), new File(args[1]));
        }
    }
}
