import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Shows one path through each format's own reader, and fails if they disagree. */
public final class ReadOrders {
  private ReadOrders() {}

  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    Set<List<Row>> answers = new HashSet<>();
    for (String format : List.of("hudi", "iceberg", "delta")) {
      Dataset<Row> orders =
          spark.read().format(format).load(arguments[0]).select("id", "items", "price", "city");
      List<Row> rows = orders.orderBy("id").collectAsList();
      answers.add(rows);
      System.out.println("spark.read.format(\"" + format + "\").load(path)");
      spark.createDataFrame(rows, orders.schema()).show();
    }
    spark.stop();
    if (answers.size() != 1) {
      throw new IllegalStateException("The formats gave different rows");
    }
    System.out.println("All three formats gave the same rows.");
  }
}
