package org.apache.xtable.engine.catalog.glue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.aws.AwsTransport;
import org.apache.xtable.engine.catalog.http.CatalogResponse;
import org.apache.xtable.engine.catalog.http.Exchange;
import org.apache.xtable.engine.catalog.http.RetryPolicy;
import org.apache.xtable.engine.catalog.http.Transport.Reply;
import org.apache.xtable.engine.catalog.http.Transport.Request;
import org.apache.xtable.engine.spi.Json;

/** Calls Glue's actions. The SDK's generated client for them would add 10 MB to each bundle. */
final class GlueApi {
  static final String NOT_FOUND = "EntityNotFoundException";
  static final String ALREADY_EXISTS = "AlreadyExistsException";
  static final String CONCURRENT_CHANGE = "ConcurrentModificationException";

  private static final Pattern TYPE_IN_BODY =
      Pattern.compile("\"(?:__type|code)\"\\s*:\\s*\"(?:[^\"#]*#)?(\\w+)");
  private static final Pattern PASSING =
      Pattern.compile(
          "\\w*Throttl\\w*|TooManyRequests\\w*|RequestLimitExceeded|RequestTimeout\\w*");

  private final Exchange exchange;
  private final URI endpoint;
  private final Optional<String> catalogId;

  GlueApi(CatalogSpec catalog) {
    AwsTransport aws = AwsTransport.to("glue", catalog);
    this.exchange = new Exchange(catalog, aws, new GlueRetries());
    this.endpoint =
        catalog.option("uri", "glue.endpoint").map(URI::create).orElseGet(aws::glueEndpoint);
    this.catalogId = catalog.option("catalog-id", "glue.id");
  }

  String signIn() {
    return exchange.signature().orElseThrow();
  }

  Answer send(String action, ObjectNode input) {
    catalogId.ifPresent(id -> input.put("CatalogId", id));
    Request request =
        Request.of("POST", endpoint, "application/x-amz-json-1.1", Json.write(input))
            .with(Map.of("X-Amz-Target", "AWSGlue." + action));
    return new Answer(action, exchange.send(request));
  }

  /** Reads a listing to its end. It ends early only if its first page has an expected error. */
  void forEachPage(String action, ObjectNode input, Consumer<JsonNode> pages, String... expected) {
    JsonNode page = send(action, input).outputUnless(expected).orElseGet(Json::object);
    pages.accept(page);
    while (!page.path("NextToken").asText("").isEmpty()) {
      JsonNode token = page.get("NextToken");
      if (token.equals(input.replace("NextToken", token))) {
        throw CatalogException.repeatedPage();
      }
      page = send(action, input).output();
      pages.accept(page);
    }
  }

  /** Glue's answer to one action. */
  static final class Answer {
    private final String action;
    private final CatalogResponse response;

    private Answer(String action, CatalogResponse response) {
      this.action = action;
      this.response = response;
    }

    boolean isError(String... types) {
      return !response.isSuccess() && List.of(types).contains(errorType(response.reply()));
    }

    void requireSuccessOr(String... expected) {
      if (!response.isSuccess() && !isError(expected)) {
        String type = errorType(response.reply());
        throw new CatalogException(
            String.format(
                "Glue answered %s with %s (%s).",
                action, type.isEmpty() ? response.reply() : type, response.quotedError()),
            "Check the catalog's region and credentials, and what they are allowed to do.");
      }
    }

    void requireAllowed(String what, String rights) {
      if (isError("AccessDeniedException")) {
        throw CatalogException.lacksRight(what, response.quotedError(), rights);
      }
    }

    JsonNode output() {
      requireSuccessOr();
      return response.reply().body().isBlank() ? Json.object() : response.json();
    }

    Optional<JsonNode> outputUnless(String... expected) {
      return isError(expected) ? Optional.empty() : Optional.of(output());
    }
  }

  /** The protocol gives the type in a header or in the body, with or without a namespace. */
  private static String errorType(Reply reply) {
    Matcher inBody = TYPE_IN_BODY.matcher(reply.body());
    return reply
        .headers()
        .firstValue("X-Amzn-ErrorType")
        .map(type -> type.replaceFirst(":.*", "").replaceFirst(".*#", ""))
        .orElseGet(() -> inBody.find() ? inBody.group(1) : "");
  }

  /** Glue throttles with HTTP 400. A write that is applied twice is refused, or changes nothing. */
  private static final class GlueRetries implements RetryPolicy {
    @Override
    public boolean isRepeatable(Request request) {
      return true;
    }

    @Override
    public boolean mayPass(Request request, Reply reply) {
      return RetryPolicy.super.mayPass(request, reply)
          || (reply.status() >= 400 && PASSING.matcher(errorType(reply)).matches());
    }

    @Override
    public Duration firstPause() {
      return Duration.ofMillis(250);
    }
  }
}
