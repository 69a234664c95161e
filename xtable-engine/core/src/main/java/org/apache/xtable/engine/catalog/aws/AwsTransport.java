package org.apache.xtable.engine.catalog.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.apache.xtable.engine.catalog.http.Transport;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.awscore.endpoint.AwsClientEndpointProvider;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignedRequest;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;

/**
 * Signs each request with Signature Version 4. It sends with the SDK's client, which takes the same
 * proxy as the SDK does when it fetches credentials.
 */
public final class AwsTransport implements Transport {
  /** AWS refuses a signature whose time is five minutes off. */
  private static final Duration MAX_SKEW = Duration.ofMinutes(4);

  private static final ContextLoader SDK = new ContextLoader(AwsTransport.class.getClassLoader());

  private final String service;
  private final Region region;
  private final boolean isFipsRegion;
  private final SdkHttpClient http;
  private final AwsCredentialsProvider credentials;
  private volatile Duration skew = Duration.ZERO;

  private AwsTransport(CatalogSpec catalog, String service) {
    this.service = service;
    Region named = AwsIdentity.region(catalog);
    this.region = AwsIdentity.withoutFips(named);
    this.isFipsRegion = !region.equals(named);
    this.http =
        UrlConnectionHttpClient.builder().socketTimeout(catalog.timeout().multipliedBy(2)).build();
    this.credentials = AwsIdentity.credentials(catalog, named, http);
  }

  /** Takes the name that the service has in signatures. */
  public static AwsTransport to(String service, CatalogSpec catalog) {
    return SDK.call(() -> new AwsTransport(catalog, service));
  }

  /** Where the SDK's own client would call Glue, given its settings for endpoints and FIPS. */
  public URI glueEndpoint() {
    return SDK.call(
        () ->
            AwsClientEndpointProvider.builder()
                .serviceEndpointOverrideEnvironmentVariable("AWS_ENDPOINT_URL_GLUE")
                .serviceEndpointOverrideSystemProperty("aws.endpointUrlGlue")
                .serviceProfileProperty("glue")
                .serviceEndpointPrefix("glue")
                .defaultProtocol("https")
                .region(region)
                // Null leaves it to the SDK's settings.
                .fipsEnabled(isFipsRegion ? true : null)
                .build()
                .clientEndpoint());
  }

  @Override
  public Optional<String> signature() {
    return Optional.of("with SigV4 for " + service + " in " + region);
  }

  @Override
  public Reply send(Request request) throws IOException {
    Reply reply = signAndSend(request);
    Optional<Duration> otherSkew =
        reply
            .dateIn("Date")
            .map(date -> Duration.between(Instant.now(), date))
            .filter(seen -> seen.minus(skew).abs().compareTo(MAX_SKEW) > 0);
    if (reply.status() / 100 != 4 || otherSkew.isEmpty()) {
      return reply;
    }
    skew = otherSkew.get();
    return signAndSend(request);
  }

  private Reply signAndSend(Request request) throws IOException {
    AwsCredentials keys = SDK.call(credentials::resolveCredentials);
    SignedRequest signed = SDK.call(() -> sign(request, keys));
    HttpExecuteRequest.Builder call = HttpExecuteRequest.builder().request(signed.request());
    signed.payload().ifPresent(call::contentStreamProvider);
    try {
      HttpExecuteResponse response = http.prepareRequest(call.build()).call();
      String body;
      try (InputStream input =
          response
              .responseBody()
              .map(InputStream.class::cast)
              .orElseGet(InputStream::nullInputStream)) {
        body = new String(input.readAllBytes(), UTF_8);
      }
      return Reply.of(
          response.httpResponse().statusCode(),
          HttpHeaders.of(response.httpResponse().headers(), (name, value) -> true),
          response.httpResponse().isSuccessful() ? body : without(keys, body));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private SignedRequest sign(Request request, AwsCredentials keys) {
    SdkHttpRequest.Builder unsigned =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.fromValue(request.method()))
            .uri(request.uri());
    // The SDK would send "name=" as "name".
    unsigned
        .build()
        .forEachRawQueryParameter(
            (name, values) -> {
              if (values.get(0) == null) {
                unsigned.putRawQueryParameter(name, "");
              }
            });
    // The signature takes the place of a bearer token, which Iceberg's client moves aside too.
    request
        .headers()
        .forEach(
            (name, value) ->
                unsigned.putHeader(
                    name.equalsIgnoreCase("Authorization") ? "Original-" + name : name, value));
    byte[] body = request.body().getBytes(UTF_8);
    if (body.length > 0) {
      unsigned.putHeader("Content-Length", Integer.toString(body.length));
    }
    return AwsV4HttpSigner.create()
        .sign(
            signing ->
                signing
                    .identity(keys)
                    .request(unsigned.build())
                    .payload(body.length == 0 ? null : ContentStreamProvider.fromByteArray(body))
                    .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, service)
                    .putProperty(AwsV4HttpSigner.REGION_NAME, region.id())
                    .putProperty(
                        AwsV4HttpSigner.SIGNING_CLOCK, Clock.offset(Clock.systemUTC(), skew)));
  }

  /** When AWS refuses a signature, it quotes the request's headers. */
  private static String without(AwsCredentials keys, String error) {
    String text = error.replace(keys.accessKeyId(), "***");
    return keys instanceof AwsSessionCredentials
        ? text.replace(((AwsSessionCredentials) keys).sessionToken(), "***")
        : text;
  }
}
