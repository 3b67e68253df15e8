import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;

/**
 * FlinkJobs KEY=VALUE... starts a cluster with those settings. It reads a job from each line of its input, runs it, and
 * answers with a line of what flink.py calls an Outcome, or with an error. Both are JSON.
 */
public class FlinkJobs {
    /** The rows go into the table `sink`, or through the program `digester`. With neither they are discarded. */
    public static class Job {
        public List<String> tables;
        public String query;
        public Map<String, String> settings;
        public String sink;
        public String digester;
    }

    public static void main(String[] args) {
        try {
            var settings = new Configuration();
            for (String argument : args) {
                String[] pair = argument.split("=", 2);
                settings.setString(pair[0], pair[1]);
            }
            serve(settings);
            System.exit(0);
        } catch (Throwable error) {
            error.printStackTrace();
            System.exit(1);
        }
    }

    private static void serve(Configuration settings) throws Exception {
        var cluster = new MiniCluster(new MiniClusterConfiguration.Builder().setConfiguration(settings)
                .setNumSlotsPerTaskManager(settings.get(CoreOptions.DEFAULT_PARALLELISM)).build());
        cluster.start();
        var json = new ObjectMapper();
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null;) {
            Map<String, Object> answer;
            try {
                answer = run(json.readValue(line, Job.class), settings, cluster);
            } catch (Exception error) {
                var trace = new StringWriter();
                error.printStackTrace(new PrintWriter(trace));
                answer = Map.of("error", trace.toString());
            }
            System.out.println(json.writeValueAsString(answer));
        }
    }

    private static Map<String, Object> run(Job job, Configuration common, MiniCluster cluster) throws Exception {
        var settings = new Configuration(common);
        job.settings.forEach(settings::setString);
        var environment = new StreamExecutionEnvironment(settings);
        var tables = StreamTableEnvironment.create(environment);
        job.tables.forEach(tables::executeSql);
        if (job.digester != null) FlinkDigest.start(job.digester);

        double begun = seconds();
        JobGraph graph = plan(job, environment, tables);
        double submitted = seconds();
        double cpuBefore = cpuSeconds();
        cluster.submitJob(graph).get();
        while (isStarting(cluster.getExecutionGraph(graph.getJobID()).get())) Thread.sleep(5);
        double started = seconds();
        cluster.requestJobResult(graph.getJobID()).get().toJobExecutionResult(FlinkJobs.class.getClassLoader());

        var answer = new HashMap<String, Object>();
        answer.put("run_seconds", seconds() - started);
        answer.put("cpu_seconds", cpuSeconds() - cpuBefore);
        answer.put("plan_seconds", submitted - begun);
        answer.put("start_seconds", started - submitted);
        var checkpoints = cluster.getExecutionGraph(graph.getJobID()).get().getCheckpointStatsSnapshot();
        answer.put("checkpoints", checkpoints == null ? 0 : checkpoints.getCounts().getNumberOfCompletedCheckpoints());
        answer.put("digest", job.digester == null ? "" : FlinkDigest.finish());
        return answer;
    }

    private static JobGraph plan(Job job, StreamExecutionEnvironment environment, StreamTableEnvironment tables) {
        var result = tables.sqlQuery(job.query);
        if (job.digester != null) {
            tables.toChangelogStream(result, Schema.derived(), ChangelogMode.all())
                    .map(new FlinkDigest()).sinkTo(new DiscardingSink<>());
        } else if (job.sink != null) {
            tables.createStatementSet().addInsert(job.sink, result).attachAsDataStream();
        } else {
            var blackhole = TableDescriptor.forConnector("blackhole").build();
            tables.createStatementSet().addInsert(blackhole, result).attachAsDataStream();
        }
        return environment.getStreamGraph().getJobGraph();
    }

    private static boolean isStarting(AccessExecutionGraph job) {
        if (job.getState().isTerminalState()) return false;
        for (var task : job.getAllExecutionVertices()) {
            var state = task.getExecutionState();
            if (state != ExecutionState.RUNNING && !state.isTerminal()) return true;
        }
        return !job.getAllExecutionVertices().iterator().hasNext();
    }

    private static double seconds() {
        return System.nanoTime() / 1e9;
    }

    private static double cpuSeconds() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
    }
}
