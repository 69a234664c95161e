package org.apache.xtable.engine.catalog.http;

import com.google.auto.value.AutoValue;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Sends one HTTP request. It follows no redirect, which could take a secret elsewhere. */
public interface Transport {
  Reply send(Request request) throws IOException, InterruptedException;

  /** How it signs requests, if it does, as the end of a sentence. */
  default Optional<String> signature() {
    return Optional.empty();
  }

  /** A request, which prints neither its headers nor its body. */
  @AutoValue
  abstract class Request {
    public static Request of(String method, URI uri, String contentType, String body) {
      return new AutoValue_Transport_Request(
          method, uri, Map.of("Content-Type", contentType), body);
    }

    public abstract String method();

    public abstract URI uri();

    public abstract Map<String, String> headers();

    /** Empty if there is none. */
    public abstract String body();

    /** Replaces the headers that have these names, in any letter case. */
    public final Request with(Map<String, String> more) {
      Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      all.putAll(headers());
      all.putAll(more);
      return new AutoValue_Transport_Request(method(), uri(), all, body());
    }

    @Override
    public final String toString() {
      return method() + " " + uri();
    }
  }

  /** What a server sent back. It prints only its status. */
  @AutoValue
  abstract class Reply {
    public static Reply of(int status, HttpHeaders headers, String body) {
      return new AutoValue_Transport_Reply(status, headers, body);
    }

    public abstract int status();

    public abstract HttpHeaders headers();

    public abstract String body();

    /** Empty if the header is missing, or is no date. */
    public final Optional<Instant> dateIn(String header) {
      try {
        return headers()
            .firstValue(header)
            .map(text -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(text.trim(), Instant::from));
      } catch (DateTimeParseException e) {
        return Optional.empty();
      }
    }

    @Override
    public final String toString() {
      return "HTTP " + status();
    }
  }
}
