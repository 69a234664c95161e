import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy;
import org.apache.hadoop.hive.metastore.HMSHandler;
import org.apache.hadoop.hive.metastore.HMSHandlerProxyFactory;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive 4's standalone metastore over an in-memory Derby. */
public final class Hive4Server {
  public static void main(String[] arguments) throws Exception {
    Configuration settings = MetastoreConf.newMetastoreConf();
    settings.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
    settings.set("metastore.warehouse.dir", Path.of("warehouse").toUri().toString());
    settings.set("metastore.schema.verification", "false");
    settings.set("datanucleus.schema.autoCreateAll", "true");
    // The default needs the query engine of Hive.
    settings.set("metastore.expression.proxy", DefaultPartitionExpressionProxy.class.getName());

    IHMSHandler handler =
        HMSHandlerProxyFactory.getProxy(settings, new HMSHandler("test", settings), false);
    handler.get_tables("default", "*");
    ServerSocket socket = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    TThreadPoolServer.Args options = new TThreadPoolServer.Args(new TServerSocket(socket));
    new Thread(
            new TThreadPoolServer(options.processor(new TSetIpAddressProcessor<>(handler)))::serve)
        .start();
    System.out.println("Listening at thrift://127.0.0.1:" + socket.getLocalPort());
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }
}
