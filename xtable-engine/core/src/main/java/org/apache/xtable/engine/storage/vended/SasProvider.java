package org.apache.xtable.engine.storage.vended;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.azurebfs.extensions.SASTokenProvider;

/** Gives ABFS a vended token, for which it has a setting only from Hadoop 3.4.1 on. */
public final class SasProvider implements SASTokenProvider {
  static final String TOKEN_KEY = "xtable.vended.sas.token";

  private String token = "";

  @Override
  public void initialize(Configuration configuration, String accountName) {
    token = configuration.getRaw(TOKEN_KEY);
  }

  @Override
  public String getSASToken(String account, String fileSystem, String path, String operation) {
    return token;
  }
}
