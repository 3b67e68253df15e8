import java.time.Duration;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/**
 * FlinkCpu DDL QUERY KEY=VALUE... runs the query twice on one cluster, so that the second run meets a warm JVM. For each
 * run it prints a line with the process's CPU seconds, from the submission of the planned job to its end.
 */
public class FlinkCpu {
    public static void main(String[] args) {
        try {
            var settings = new Configuration();
            for (int i = 2; i < args.length; i++) {
                String[] pair = args[i].split("=", 2);
                settings.setString(pair[0], pair[1]);
            }
            JobGraph[] jobs = {plan(args[0], args[1], settings), plan(args[0], args[1], settings)};
            var cluster = new MiniCluster(new MiniClusterConfiguration.Builder().setConfiguration(settings)
                    .setNumSlotsPerTaskManager(settings.get(CoreOptions.DEFAULT_PARALLELISM)).build());
            cluster.start();
            for (var job : jobs) {
                Duration before = cpuTime();
                cluster.executeJobBlocking(job);
                System.out.println(cpuTime().minus(before).toMillis() / 1e3);
            }
            System.exit(0);
        } catch (Throwable error) {
            error.printStackTrace();
            System.exit(1);
        }
    }

    private static JobGraph plan(String table, String query, Configuration settings) {
        var environment = new StreamExecutionEnvironment(settings);
        var tables = StreamTableEnvironment.create(environment);
        tables.executeSql(table);
        tables.createStatementSet()
                .addInsert(TableDescriptor.forConnector("blackhole").build(), tables.sqlQuery(query))
                .attachAsDataStream();
        return environment.getStreamGraph().getJobGraph();
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
