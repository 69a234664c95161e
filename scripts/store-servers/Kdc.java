import java.io.File;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.hadoop.minikdc.MiniKdc;

/** A Kerberos server in the working directory. Each argument is a principal, and gets a keytab. */
public final class Kdc {
  private static final String HOST = "127.0.0.1";

  private Kdc() {}

  public static void main(String[] principals) throws Exception {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
      port = free.getLocalPort();
    }
    Properties settings = MiniKdc.createConf();
    settings.setProperty(MiniKdc.KDC_BIND_ADDRESS, HOST);
    settings.setProperty(MiniKdc.KDC_PORT, Integer.toString(port));
    // A client may then ask for a ticket that ends within a test.
    settings.setProperty(MiniKdc.MIN_TICKET_LIFETIME, "1");
    MiniKdc kdc = new MiniKdc(settings, new File("").getAbsoluteFile());
    kdc.start();
    for (String principal : principals) {
      kdc.createPrincipal(new File(principal.split("/", 2)[0] + ".keytab"), principal);
    }
    // The section of defaults comes last, so that a test can append to it.
    Files.writeString(
        Path.of("krb5.conf"),
        """
        [realms]
        EXAMPLE.COM = {
          kdc = %s:%d
        }
        [libdefaults]
        default_realm = EXAMPLE.COM
        udp_preference_limit = 1
        dns_lookup_kdc = false
        dns_lookup_realm = false
        dns_canonicalize_hostname = false
        """
            .formatted(HOST, port));
    System.out.println("Listening at " + HOST + ":" + port);
    System.in.readAllBytes();
    Runtime.getRuntime().halt(0);
  }
}
