import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;

/**
 * The connector 'lookup': a CSV file of a BIGINT key and a text, held in a hash map. Flink's connector for files cannot
 * serve a lookup join, and one for a database would measure the database.
 */
public class FlinkLookup implements DynamicTableSourceFactory {
    private static final ConfigOption<String> PATH = ConfigOptions.key("path").stringType().noDefaultValue();

    @Override
    public String factoryIdentifier() {
        return "lookup";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(PATH);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        return new Source(context.getCatalogTable().getOptions().get(PATH.key()));
    }

    private record Source(String path) implements LookupTableSource {
        @Override
        public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
            return LookupFunctionProvider.of(new Rows(path));
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return path;
        }
    }

    public static class Rows extends LookupFunction {
        private static final long serialVersionUID = 1;

        private final String path;
        private transient Map<Long, List<RowData>> byKey;

        Rows(String path) {
            this.path = path;
        }

        @Override
        public void open(FunctionContext context) throws IOException {
            byKey = new HashMap<>();
            for (String line : Files.readAllLines(Path.of(path))) {
                String[] fields = line.split(",");
                Long key = Long.valueOf(fields[0]);
                byKey.put(key, List.of(GenericRowData.of(key, StringData.fromString(fields[1]))));
            }
        }

        @Override
        public Collection<RowData> lookup(RowData key) {
            return byKey.getOrDefault(key.getLong(0), List.of());
        }
    }
}
