import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive's metastore over an in-memory Derby. */
public final class HiveServer {
  public static void main(String[] arguments) throws Exception {
    System.setProperty("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
    System.setProperty("hive.metastore.warehouse.dir", Path.of("warehouse").toUri().toString());
    System.setProperty("hive.metastore.schema.verification", "false");
    System.setProperty("datanucleus.schema.autoCreateAll", "true");
    HiveConf settings = new HiveConf();

    IHMSHandler handler =
        RetryingHMSHandler.getProxy(
            settings, new HiveMetaStore.HMSHandler("test", settings, false), false);
    // Derby's tables are made on first use, which does not stand concurrent callers.
    handler.get_tables("default", "*");
    ServerSocket socket = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    TThreadPoolServer server =
        new TThreadPoolServer(
            new TThreadPoolServer.Args(new TServerSocket(socket))
                .processor(new TSetIpAddressProcessor<>(handler)));
    new Thread(server::serve).start();
    System.out.println("Listening at thrift://127.0.0.1:" + socket.getLocalPort());
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }
}
