import java.util.List;
import org.apache.spark.sql.SparkSession;

/** An ordinary Hudi job. Nothing in it knows of XTable. */
public final class WriteOrders {
  private WriteOrders() {}

  public static void main(String[] arguments) {
    String location = arguments[0].replace("\\", "\\\\").replace("'", "\\'");
    SparkSession spark = SparkSession.builder().getOrCreate();
    for (String statement :
        List.of(
            "CREATE TABLE orders (id INT, items ARRAY<STRING>, price DECIMAL(8, 2), city STRING)"
                + " USING hudi PARTITIONED BY (city) TBLPROPERTIES (primaryKey = 'id')"
                + (" LOCATION '" + location + "'"),
            "INSERT INTO orders VALUES (1, array('kettle', 'mug'), 24.50, 'Lima'),"
                + " (2, array('lamp'), 61.00, 'Lima'), (3, array('rug'), 140.00, 'Oslo'),"
                + " (4, array('stool', 'cushion'), 35.25, 'Oslo')",
            "UPDATE orders SET price = 19.99 WHERE id = 1",
            "DELETE FROM orders WHERE id = 3")) {
      System.out.println(statement);
      spark.sql(statement);
    }
    spark.stop();
  }
}
