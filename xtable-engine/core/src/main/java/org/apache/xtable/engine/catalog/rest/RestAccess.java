package org.apache.xtable.engine.catalog.rest;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.aws.AwsTransport;
import org.apache.xtable.engine.catalog.http.Endpoint;
import org.apache.xtable.engine.catalog.http.Exchange;
import org.apache.xtable.engine.catalog.http.IssuedTokens;
import org.apache.xtable.engine.catalog.http.JdkTransport;
import org.apache.xtable.engine.catalog.http.RetryPolicy;
import org.apache.xtable.engine.catalog.http.SignIn;
import org.apache.xtable.engine.catalog.http.Transport;

/** Signs in to a REST catalog as its options tell Iceberg's own client to. */
final class RestAccess {
  private static final Pattern AWS_SERVICE = Pattern.compile("^https://(glue|s3tables)[.-]");

  private RestAccess() {}

  static Endpoint open(CatalogSpec catalog) {
    String type = authType(catalog, "rest.auth.type");
    boolean isSigned =
        type.equals("sigv4")
            || catalog.option("rest.sigv4-enabled").filter(Boolean::parseBoolean).isPresent();
    SignIn signIn =
        signIn(catalog, isSigned ? authType(catalog, "rest.auth.sigv4.delegate-auth-type") : type);
    Transport transport = isSigned ? signing(catalog) : new JdkTransport(catalog);
    return new Endpoint(catalog, new Exchange(catalog, transport, new RestRetries()), signIn);
  }

  private static String authType(CatalogSpec catalog, String option) {
    return catalog.option(option).orElse("oauth2").toLowerCase(Locale.ROOT);
  }

  private static Transport signing(CatalogSpec catalog) {
    Matcher host = AWS_SERVICE.matcher(Endpoint.uriOf(catalog));
    String service =
        catalog.option("rest.signing-name").orElse(host.find() ? host.group(1) : "execute-api");
    return AwsTransport.to(service, catalog);
  }

  private static SignIn signIn(CatalogSpec catalog, String type) {
    switch (type) {
      case "none":
        return SignIn.of(catalog);
      case "oauth2":
        return IssuedTokens.forClientCredentials(catalog)
            .or(() -> ExchangedToken.of(catalog))
            .orElseGet(() -> SignIn.of(catalog));
      case "basic":
        Map<String, String> headers =
            OAuth2Util.basicAuthHeaders(
                CatalogException.requireOption(catalog, "rest.auth.basic.username")
                    + ":"
                    + CatalogException.requireOption(catalog, "rest.auth.basic.password"));
        return () -> headers;
      default:
        throw CatalogException.lasting(
            "The catalog signs in with " + type + ", which we cannot.",
            "Define it under spark.xtable.catalog with a token, OAuth2, a password or SigV4.");
    }
  }

  /** A server that misses a table's metadata file answers with HTTP 500, and always will. */
  private static final class RestRetries implements RetryPolicy {
    @Override
    public boolean mayPass(Transport.Request request, Transport.Reply reply) {
      return RetryPolicy.super.mayPass(request, reply)
          && !(reply.status() == 500 && reply.body().contains(".metadata.json"));
    }
  }
}
