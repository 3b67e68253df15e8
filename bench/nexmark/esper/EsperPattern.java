import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.function.ToLongFunction;

import com.espertech.esper.common.client.EPCompiled;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import com.espertech.esper.runtime.client.EPDeployException;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import com.espertech.esper.runtime.client.EPStatement;

/**
 * EsperPattern BIDS KEY THREADS EPL runs a statement over a file of bids, which are split by KEY between one runtime
 * for each thread. It does so twice, so that the second run meets a warm JVM. It prints the seconds of the faster run,
 * and then each match as CSV, after a plus.
 */
public final class EsperPattern {
    private static final int RUNS = 2;

    public static void main(String[] args) throws Exception {
        List<List<Bid>> shares = read(Path.of(args[0]), args[1], Integer.parseInt(args[2]));
        Configuration settings = settings();
        EPCompiled compiled = EPCompilerProvider.getCompiler().compile(args[3], new CompilerArguments(settings));

        double seconds = Double.POSITIVE_INFINITY;
        var runners = new ArrayList<Runner>();
        for (int run = 0; run < RUNS; run++) {
            runners.forEach(runner -> runner.runtime.destroy());
            runners.clear();
            for (List<Bid> share : shares) {
                runners.add(new Runner("share-" + runners.size(), settings, compiled, share));
            }
            System.gc();
            seconds = Math.min(seconds, secondsOf(runners));
        }

        try (var out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)))) {
            out.println(seconds);
            runners.forEach(runner -> runner.print(out));
        }
    }

    private static List<List<Bid>> read(Path file, String column, int threads) throws IOException {
        ToLongFunction<Bid> key = switch (column) {
            case "auction" -> Bid::getAuction;
            case "bidder" -> Bid::getBidder;
            default -> throw new IllegalArgumentException("bids cannot be split by " + column);
        };
        var shares = new ArrayList<List<Bid>>();
        while (shares.size() < threads) {
            shares.add(new ArrayList<>());
        }
        try (var lines = Files.lines(file)) {
            lines.map(Bid::new).forEach(bid -> {
                // The hot keys are all even or all odd, so a plain remainder would give them to one thread.
                long hash = (key.applyAsLong(bid) * 0x9E3779B97F4A7C15L) >>> 32;
                shares.get((int) ((hash * threads) >>> 32)).add(bid);
            });
        }
        return shares;
    }

    /** Each runtime has one thread, so it needs no locks and no latches. */
    private static Configuration settings() {
        var settings = new Configuration();
        settings.getCommon().addEventType(Bid.class);
        settings.getCompiler().getByteCode().setAllowSubscriber(true);
        settings.getRuntime().getExecution().setDisableLocking(true);
        var threading = settings.getRuntime().getThreading();
        threading.setInternalTimerEnabled(false);
        threading.setListenerDispatchPreserveOrder(false);
        threading.setInsertIntoDispatchPreserveOrder(false);
        return settings;
    }

    private static double secondsOf(List<Runner> runners) throws Exception {
        var pool = Executors.newFixedThreadPool(runners.size());
        try {
            long began = System.nanoTime();
            for (var finished : pool.invokeAll(runners)) {
                finished.get();
            }
            return (System.nanoTime() - began) / 1e9;
        } finally {
            pool.shutdown();
        }
    }

    /** One runtime with its share of the bids. It is also the statement's subscriber. */
    public static final class Runner implements Callable<Void> {
        private final EPRuntime runtime;
        private final EPStatement statement;
        private final List<Bid> bids;
        private final List<Object[]> matches = new ArrayList<>();

        Runner(String name, Configuration settings, EPCompiled compiled, List<Bid> bids) throws EPDeployException {
            this.bids = bids;
            runtime = EPRuntimeProvider.getRuntime(name, settings);
            runtime.getEventService().advanceTime(0);
            statement = runtime.getDeploymentService().deploy(compiled).getStatements()[0];
            statement.setSubscriber(this);
        }

        @Override
        public Void call() {
            var events = runtime.getEventService();
            var sender = events.getEventSender("Bid");
            long now = 0;
            for (Bid bid : bids) {
                if (bid.getTime() > now) {
                    now = bid.getTime();
                    events.advanceTime(now);
                }
                sender.sendEvent(bid);
            }
            return null;
        }

        public void update(Object[] match) {
            matches.add(match);
        }

        /** A column whose name ends in "_time" is a timestamp. */
        void print(PrintWriter out) {
            String[] columns = statement.getEventType().getPropertyNames();
            for (Object[] match : matches) {
                var line = new StringJoiner(",", "+", "");
                for (int i = 0; i < columns.length; i++) {
                    Object value = match[i];
                    if (columns[i].endsWith("_time")) {
                        value = LocalDateTime.ofInstant(Instant.ofEpochMilli((Long) value), ZoneOffset.UTC);
                    }
                    line.add(value.toString());
                }
                out.println(line);
            }
        }
    }
}
