package org.apache.xtable.spark.sync;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.Engine;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Finding.Severity;
import org.apache.xtable.engine.api.Publication;

/** The catalog checks of one run of the doctor, which tries each connection once for all tables. */
public final class CatalogChecks {
  private final Map<CatalogSpec, Finding> answers = new ConcurrentHashMap<>();

  List<Finding> of(SourceTable table, Engine engine) {
    Configuration hadoop = table.session().hadoopConfiguration();
    PublishSettings publications = new PublishSettings(table, hadoop);
    List<Finding> findings = new ArrayList<>();
    publications
        .refusals()
        .forEach(problem -> findings.add(Finding.of("catalog", Severity.ERROR, problem)));
    ClassLoader loader = table.session().classLoader();
    for (CatalogSpec catalog :
        publications.usable().stream().map(Publication::catalog).distinct().collect(toList())) {
      Finding answer =
          answers.computeIfAbsent(catalog, key -> ask(key, engine.connect(key, hadoop, loader)));
      findings.add(answer);
      if (answer.severity() == Severity.OK) {
        engine
            .open(table.spec(publications.usable()), hadoop, loader)
            .checkEntries(catalog)
            .forEach(problem -> findings.add(Finding.of("catalog entry", Severity.ERROR, problem)));
      }
    }
    return findings;
  }

  private static Finding ask(CatalogSpec catalog, CatalogConnection connection) {
    String check = "catalog " + catalog.name();
    return connection
        .check()
        .map(problem -> Finding.of(check, Severity.ERROR, problem))
        .orElseGet(
            () ->
                Finding.of(
                    check,
                    Severity.OK,
                    "It answers a request that only reads."
                        + connection.signIn().map(way -> " We sign in " + way + ".").orElse("")
                        + (catalog.type() == CatalogSpec.Type.HIVE
                            ? " Whether the job may write to a Hive Metastore shows only when it publishes."
                            : "")));
  }
}
