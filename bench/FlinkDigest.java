import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;

import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Hands each change of a result to bench_digest. The tasks share one such process, so jobs must take turns. */
public class FlinkDigest implements MapFunction<Row, Boolean> {
    private static final long serialVersionUID = 1;

    private static Process digester;
    private static Writer changes;

    static void start(String program) throws IOException {
        if (digester != null) digester.destroy();
        digester = new ProcessBuilder(program, "--signed").redirectError(ProcessBuilder.Redirect.INHERIT).start();
        changes = digester.outputWriter();
    }

    static String finish() throws IOException {
        changes.close();
        return digester.inputReader().readLine();
    }

    @Override
    public Boolean map(Row row) throws IOException {
        boolean comes = row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER;
        var line = new StringBuilder(comes ? "+" : "-");
        for (int i = 0; i < row.getArity(); i++) {
            Object value = row.getField(i);
            if (value != null) line.append(value instanceof BigDecimal number ? number.toPlainString() : value);
            line.append(i + 1 < row.getArity() ? ',' : '\n');
        }
        changes.write(line.toString()); // One call, which holds the writer's lock.
        return comes;
    }
}
