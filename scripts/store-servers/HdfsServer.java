import java.io.File;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * A NameNode and a DataNode in the working directory, on whose root anyone may write. Given the
 * folder of a {@code Kdc}, they demand Kerberos, and let the user {@code etl} act for any other.
 */
public final class HdfsServer {
  private static final String PRINCIPAL = "hdfs/localhost@EXAMPLE.COM";

  private HdfsServer() {}

  public static void main(String[] arguments) throws Exception {
    Configuration settings = new HdfsConfiguration();
    settings.set("dfs.replication", "1");
    settings.set("dfs.datanode.hostname", "127.0.0.1");
    if (arguments.length > 0) {
      demandKerberos(settings, new File(arguments[0]));
    }
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(settings, new File("hdfs").getAbsoluteFile()).build();
    cluster.getFileSystem().setPermission(new Path("/"), new FsPermission((short) 0777));
    System.out.println("Listening at hdfs://localhost:" + cluster.getNameNodePort());
    System.in.readAllBytes();
    Runtime.getRuntime().halt(0);
  }

  private static void demandKerberos(Configuration settings, File kdc) {
    System.setProperty("java.security.krb5.conf", new File(kdc, "krb5.conf").getPath());
    String keytab = new File(kdc, "hdfs.keytab").getPath();
    settings.set("hadoop.security.authentication", "kerberos");
    for (String node : new String[] {"namenode", "datanode"}) {
      settings.set("dfs." + node + ".kerberos.principal", PRINCIPAL);
      settings.set("dfs." + node + ".keytab.file", keytab);
    }
    settings.set("dfs.web.authentication.kerberos.principal", PRINCIPAL);
    settings.set("dfs.block.access.token.enable", "true");
    // A secure DataNode otherwise insists on privileged ports, or on HTTPS.
    settings.set("ignore.secure.ports.for.testing", "true");
    settings.set("hadoop.proxyuser.etl.hosts", "127.0.0.1");
    settings.set("hadoop.proxyuser.etl.users", "*");
    UserGroupInformation.setConfiguration(settings);
  }
}
