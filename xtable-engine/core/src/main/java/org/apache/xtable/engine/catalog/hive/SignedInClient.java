package org.apache.xtable.engine.catalog.hive;

import java.io.IOException;
import java.util.UUID;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.xtable.engine.catalog.CatalogException;

/** A metastore client of the calling user, with a delegation token or a Kerberos ticket. */
final class SignedInClient {
  static final String SASL = "hive.metastore.sasl.enabled";

  private static final String SIGNATURE = "hive.metastore.token.signature";

  /** How a client signed in, as the end of a sentence. */
  final String signIn;

  final HiveMetaStoreClient client;

  private SignedInClient(HiveMetaStoreClient client, String signIn) {
    this.client = client;
    this.signIn = signIn;
  }

  static SignedInClient open(HiveConf settings, boolean isEmbedded)
      throws IOException, MetaException {
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    String as = "as " + user.getUserName();
    if (isEmbedded || !settings.getBoolean(SASL, false)) {
      return new SignedInClient(new HiveMetaStoreClient(settings), as + ", without Kerberos");
    }
    if (hasToken(user, settings.get(SIGNATURE, ""))) {
      try {
        return new SignedInClient(
            new HiveMetaStoreClient(settings), as + ", with a delegation token");
      } catch (MetaException refused) {
        if (!user.hasKerberosCredentials()) {
          throw explained(
              refused,
              "the delegation token of " + user.getUserName(),
              "A token serves one metastore, for a limited time. Give spark-submit --principal and --keytab.");
        }
      }
    }
    return new SignedInClient(withTicket(user, settings), as + ", with Kerberos");
  }

  private static boolean hasToken(UserGroupInformation user, String signature) {
    return user.getTokens().stream()
        .anyMatch(
            token ->
                token.getKind().toString().equals("HIVE_DELEGATION_TOKEN")
                    && token.getService().toString().equals(signature));
  }

  private static HiveMetaStoreClient withTicket(UserGroupInformation user, HiveConf settings)
      throws IOException, MetaException {
    // Hadoop's own clients renew a ticket when they need to, and Hive's plain client does not.
    user.checkTGTAndReloginFromKeytab();
    // The client prefers any token that fits, even an expired one or another metastore's.
    HiveConf withoutToken = new HiveConf(settings);
    withoutToken.set(SIGNATURE, UUID.randomUUID().toString());
    try {
      return new HiveMetaStoreClient(withoutToken);
    } catch (MetaException refused) {
      if (!user.hasKerberosCredentials()) {
        throw explained(
            refused,
            user.getUserName() + ", who has neither a ticket nor a delegation token",
            "Set hadoop.security.authentication=kerberos, and run kinit or give spark-submit"
                + " --principal and --keytab. In cluster mode, Spark gets a token only for the"
                + " metastore in spark.hadoop.hive.metastore.uris.");
      }
      throw explained(
          refused,
          "the Kerberos ticket of " + user.getUserName(),
          "Check that the ticket has not expired, and that the metastore's principal is "
              + settings.get("hive.metastore.kerberos.principal")
              + ", as hive.metastore.kerberos.principal says.");
    }
  }

  /** Rethrows a failure to connect at all. The client keeps only the text of its cause. */
  private static CatalogException explained(MetaException failure, String what, String remedy)
      throws MetaException {
    String cause = String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
    if (!cause.matches(".*(GSS|DIGEST|Peer indicated failure|Unsupported mechanism).*")) {
      throw failure;
    }
    return new CatalogException(
        "The metastore did not accept "
            + what
            + " ("
            + cause.replaceFirst(".*Exception: ", "")
            + ").",
        remedy);
  }
}
