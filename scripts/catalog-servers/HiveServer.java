import java.io.OutputStream;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.MetaStoreUtils;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.shims.ShimLoader;
import org.apache.hadoop.hive.thrift.HadoopThriftAuthBridge.Server;
import org.apache.hadoop.hive.thrift.HiveDelegationTokenManager;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive's metastore over an in-memory Derby. Given the folder of a KDC, it demands Kerberos. */
public final class HiveServer {
  public static void main(String[] arguments) throws Exception {
    System.setProperty("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
    System.setProperty("hive.metastore.warehouse.dir", Path.of("warehouse").toUri().toString());
    System.setProperty("hive.metastore.schema.verification", "false");
    System.setProperty("datanucleus.schema.autoCreateAll", "true");
    HiveConf settings = new HiveConf();

    boolean isSecured = arguments.length > 0;
    if (isSecured) {
      System.setProperty("java.security.krb5.conf", arguments[0] + "/krb5.conf");
      settings.set("hadoop.security.authentication", "kerberos");
      UserGroupInformation.setConfiguration(settings);
    }
    HiveMetaStore.HMSHandler base = new HiveMetaStore.HMSHandler("test", settings, false);
    Server sasl =
        isSecured
            ? ShimLoader.getHadoopThriftAuthBridge()
                .createServer(arguments[0] + "/hive.keytab", "hive/localhost@EXAMPLE.COM")
            : null;
    IHMSHandler handler = RetryingHMSHandler.getProxy(settings, base, false);
    // Derby's tables are made on first use, which does not stand concurrent callers.
    handler.get_tables("default", "*");
    ServerSocket socket = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    TThreadPoolServer.Args options = new TThreadPoolServer.Args(new TServerSocket(socket));
    if (sasl == null) {
      options.processor(new TSetIpAddressProcessor<>(handler));
    } else {
      issueTokens(sasl, settings, base);
      options
          .transportFactory(
              sasl.createTransportFactory(MetaStoreUtils.getMetaStoreSaslProperties(settings)))
          .processor(sasl.wrapProcessor(new ThriftHiveMetastore.Processor<>(handler)));
    }
    new Thread(new TThreadPoolServer(options)::serve).start();
    System.out.println("Listening at thrift://127.0.0.1:" + socket.getLocalPort());
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  /** Hive's own start sets these fields too, but listens on every interface. */
  private static void issueTokens(Server sasl, HiveConf settings, Object handler) throws Exception {
    HiveDelegationTokenManager tokens = new HiveDelegationTokenManager();
    tokens.startDelegationTokenSecretManager(settings, handler, Server.ServerMode.METASTORE);
    sasl.setSecretManager(tokens.getSecretManager());
    for (Map.Entry<String, Object> value :
        Map.of("saslServer", sasl, "delegationTokenManager", tokens, "useSasl", true).entrySet()) {
      Field field = HiveMetaStore.class.getDeclaredField(value.getKey());
      field.setAccessible(true);
      field.set(null, value.getValue());
    }
  }
}
