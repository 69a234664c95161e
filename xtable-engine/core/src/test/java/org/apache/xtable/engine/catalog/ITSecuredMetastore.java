package org.apache.xtable.engine.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Hive's metastore with Kerberos. {@link SecuredMetastoreDriver} does the work, in one JVM. */
@EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
final class ITSecuredMetastore {
  private static Properties outcomes;

  @BeforeAll
  static void runDriver(@TempDir Path folder) throws Exception {
    Path kdc = Server.kdc("hive/localhost", "etl").folder();
    Server metastore = Server.started("hive", kdc.toString());
    outcomes = Forked.run(SecuredMetastoreDriver.class, "spark", metastore.uri(), kdc, folder);
  }

  @Test
  void publishesWithAKeytabAlsoAfterItsTicketHasExpired() {
    assertThat(outcomes)
        .containsEntry("keytab", "PUBLISHED as etl@EXAMPLE.COM, with Kerberos")
        .containsEntry("expired_ticket", "PUBLISHED as etl@EXAMPLE.COM, with Kerberos");
  }

  @Test
  void publishesWithNothingButADelegationToken() {
    assertThat(outcomes)
        .containsEntry("token", "PUBLISHED as etl, with a delegation token")
        .containsEntry("owner", "etl");
  }

  @Test
  void aTokenThatIsRefusedGivesWayToATicket() {
    assertThat(outcomes.getProperty("cancelled"))
        .contains("FAILED", "the delegation token of etl", "--keytab");
    assertThat(outcomes)
        .containsEntry("cancelled_with_keytab", "PUBLISHED as etl@EXAMPLE.COM, with Kerberos");
  }

  @Test
  void eachMistakeInTheSetUpIsNamed() {
    assertThat(outcomes.getProperty("nothing"))
        .contains("FAILED", "guest, who has neither a ticket nor a delegation token", "kinit");
    assertThat(outcomes.getProperty("principal"))
        .contains("FAILED", "principal is other/localhost@EXAMPLE.COM");
    assertThat(outcomes.getProperty("plain")).contains("FAILED", "hive.metastore.sasl.enabled");
  }
}
