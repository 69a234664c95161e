package org.apache.xtable.engine.catalog;

import static org.apache.xtable.engine.api.CatalogSpec.Type.HIVE;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.thrift.DelegationTokenIdentifier;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SourceTable;

/** Meets a metastore with Kerberos as several users, for {@link ITSecuredMetastore}. */
public final class SecuredMetastoreDriver {
  private static final String SASL = "hive.metastore.sasl.enabled";
  private static final String PRINCIPAL = "hive.metastore.kerberos.principal";
  private static final String SERVER = "hive/localhost@EXAMPLE.COM";
  private static final int TICKET_SECONDS = 10;

  private final String uri;
  private final Path folder;

  private SecuredMetastoreDriver(String uri, Path folder) {
    this.uri = uri;
    this.folder = folder;
  }

  /** Takes the metastore's address, the folder of the KDC, and an empty folder. */
  public static void main(String[] arguments) throws Exception {
    Path kdc = Path.of(arguments[1]);
    Path folder = Path.of(arguments[2]);
    String shortLived =
        Files.readString(kdc.resolve("krb5.conf")) + "\nticket_lifetime = " + TICKET_SECONDS + "\n";
    Path krb5 = Files.writeString(folder.resolve("krb5.conf"), shortLived);
    System.setProperty("java.security.krb5.conf", krb5.toString());
    Configuration hadoop = new Configuration();
    hadoop.set("hadoop.security.authentication", "kerberos");
    hadoop.set("hadoop.kerberos.min.seconds.before.relogin", "0");
    UserGroupInformation.setConfiguration(hadoop);
    new SecuredMetastoreDriver(arguments[0], folder).run(kdc.resolve("etl.keytab").toString());
    System.exit(0);
  }

  private void run(String keytab) throws Exception {
    SourceTable.create(TableFormat.DELTA, folder.resolve("orders")).append("a", 1);
    // The process's own user has no ticket, so ours pass only if our threads act as their caller.
    UserGroupInformation etl = UserGroupInformation.loginUserFromKeytabAndReturnUGI("etl", keytab);
    HiveConf settings = new HiveConf();
    catalog(SERVER).options().forEach(settings::set);
    settings.set("hive.metastore.uris", uri);
    HiveMetaStoreClient submitter = as(etl, () -> new HiveMetaStoreClient(settings));
    String issued = submitter.getDelegationToken("etl", SERVER);

    // In cluster mode the driver gets this from spark-submit, and no ticket.
    Token<DelegationTokenIdentifier> token = new Token<>();
    token.decodeFromUrlString(issued);
    Credentials tokens = new Credentials();
    tokens.addToken(new Text("hive.server2.delegation.token"), token);
    UserGroupInformation driver = UserGroupInformation.createRemoteUser("etl");
    driver.addCredentials(tokens);

    report("keytab", etl, catalog(SERVER));
    report("token", driver, catalog(SERVER));
    report("nothing", UserGroupInformation.createRemoteUser("guest"), catalog(SERVER));
    report("principal", etl, catalog("other/localhost@EXAMPLE.COM"));
    report("plain", etl, Clients.catalog(HIVE, uri));
    System.out.println("owner=" + submitter.getTable("secured", "token").getOwner());

    submitter.cancelDelegationToken(issued);
    report("cancelled", driver, catalog(SERVER));
    etl.addCredentials(tokens);
    report("cancelled_with_keytab", etl, catalog(SERVER));

    Thread.sleep((TICKET_SECONDS + 1) * 1000L);
    report("expired_ticket", etl, catalog(SERVER));
  }

  private CatalogSpec catalog(String principal) {
    return Clients.catalog(HIVE, uri, SASL, "true", PRINCIPAL, principal);
  }

  /** Prints how a publication ends, and what the doctor would say. */
  private void report(String name, UserGroupInformation user, CatalogSpec catalog)
      throws Exception {
    Path orders = folder.resolve("orders");
    SyncResult result =
        as(
            user,
            () ->
                Engines.sync(
                    Clients.publishing(orders, TableFormat.ICEBERG, catalog, "secured", name)));
    CatalogConnection connection = Clients.connect(catalog);
    String check = as(user, () -> connection.check().or(connection::signIn).orElseThrow());
    System.out.println(name + "=" + result.publications().get(0).status() + " " + check);
  }

  private static <T> T as(UserGroupInformation user, PrivilegedExceptionAction<T> work)
      throws Exception {
    return user.doAs(work);
  }
}
