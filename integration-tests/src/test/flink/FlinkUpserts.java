import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/**
 * A Flink job that upserts random rows into a new Iceberg table, and commits at each checkpoint. It
 * takes the table's folder and format version. ITFlinkUpserts runs it from this source, since only
 * that test has Flink's jars.
 */
public final class FlinkUpserts {
  private FlinkUpserts() {}

  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    String loopback = "127.0.0.1";
    TableEnvironment flink =
        TableEnvironment.create(
            Configuration.fromMap(
                Map.of(
                    "rest.address", loopback,
                    "rest.bind-address", loopback,
                    "rest.bind-port", "0",
                    "jobmanager.rpc.address", loopback,
                    "jobmanager.bind-host", loopback,
                    "taskmanager.host", loopback,
                    "taskmanager.bind-host", loopback,
                    "parallelism.default", "1",
                    "restart-strategy.type", "none",
                    "execution.checkpointing.interval", "1s")));
    flink.executeSql(
        "CREATE CATALOG lake WITH ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '%s')"
            .formatted(folder.getParent().getParent()));
    String table =
        "lake.`%s`.`%s`".formatted(folder.getParent().getFileName(), folder.getFileName());
    flink.executeSql(
        """
        CREATE TABLE %s (id BIGINT, region STRING, name STRING, PRIMARY KEY (id, region) NOT ENFORCED)
        PARTITIONED BY (region) WITH ('format-version' = '%s', 'write.upsert.enabled' = 'true')"""
            .formatted(table, arguments[1]));
    flink.executeSql(
        """
        CREATE TEMPORARY TABLE changes (id BIGINT, name STRING) WITH (
          'connector' = 'datagen', 'number-of-rows' = '2400', 'rows-per-second' = '200',
          'fields.id.min' = '1', 'fields.id.max' = '600', 'fields.name.length' = '8')""");
    flink
        .executeSql(
            "INSERT INTO %s SELECT id, 'r' || CAST(MOD(id, 2) AS STRING), name FROM changes"
                .formatted(table))
        .await();
    System.exit(0);
  }
}
