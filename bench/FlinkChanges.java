import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;

/** FlinkChanges DDL QUERY KEY=VALUE... prints every change to the query's result, as in "1> +I[7, 2]". */
public class FlinkChanges {
    public static void main(String[] args) {
        try {
            var settings = new Configuration();
            for (int i = 2; i < args.length; i++) {
                String[] pair = args[i].split("=", 2);
                settings.setString(pair[0], pair[1]);
            }
            var tables = TableEnvironment.create(settings);
            tables.executeSql(args[0]);
            tables.sqlQuery(args[1]).executeInsert(TableDescriptor.forConnector("print").build()).await();
            System.exit(0);
        } catch (Throwable error) {
            error.printStackTrace();
            System.exit(1);
        }
    }
}
