package org.apache.xtable.engine.storage.vended;

import com.google.cloud.hadoop.util.AccessTokenProvider;
import java.time.Duration;
import java.time.Instant;
import org.apache.hadoop.conf.Configured;

/** Gives Google's connector a vended token, for which it has no setting. */
public final class GoogleTokenProvider extends Configured implements AccessTokenProvider {
  static final String TOKEN_KEY = "xtable.vended.google.token";

  @Override
  public AccessToken getAccessToken() {
    String token = getConf().getRaw(TOKEN_KEY);
    // The connector need not renew it, since a newer token gets a new file system.
    Instant expiry = Instant.now().plus(Duration.ofDays(1));
    try {
      // Version 3 of the connector changed the type of the expiry.
      return AccessToken.class
          .getConstructor(String.class, Instant.class)
          .newInstance(token, expiry);
    } catch (ReflectiveOperationException version2) {
      return new AccessToken(token, expiry.toEpochMilli());
    }
  }

  @Override
  public void refresh() {}
}
