package org.apache.xtable.it.stores;

import static org.apache.xtable.it.stores.LoopbackServer.HOST;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.Workspace;

/** A self-signed certificate for 127.0.0.1. */
final class LoopbackCertificate {
  private static final String PASSWORD = "made-up-password";

  private final Path store;

  LoopbackCertificate() {
    Path folder = Workspace.newFolder("certificate");
    store = folder.resolve("loopback.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    List<String> command = new ArrayList<>(List.of(keytool, "-genkeypair", "-keyalg", "RSA"));
    command.addAll(List.of("-dname", "CN=" + HOST, "-ext", "san=ip:" + HOST));
    command.addAll(List.of("-keystore", store.toString(), "-storepass", PASSWORD));
    ForkedJvm.start(command, Map.of(), folder).awaitSuccess();
  }

  SSLContext ofServer() throws IOException {
    try {
      KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
      keys.init(
          KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  SparkLaunch trustedBy(SparkLaunch launch) {
    return launch.jvmOptions(
        "-Djavax.net.ssl.trustStore=" + store, "-Djavax.net.ssl.trustStorePassword=" + PASSWORD);
  }
}
