package org.apache.xtable.engine.catalog.http;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.catalog.Catalog.Outcome;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.http.Transport.Reply;
import org.apache.xtable.engine.catalog.http.Transport.Request;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.io.MalformedException;

/** A catalog's response to one request. */
public final class CatalogResponse {
  private static final int MAX_QUOTED_CHARACTERS = 500;
  private static final Pattern MESSAGE =
      Pattern.compile("\"[mM]essage\"\\s*:\\s*\"((?:[^\"\\\\]++|\\\\.)*+)\"");

  private final Request request;
  private final Reply reply;
  private final UnaryOperator<String> hideSecrets;

  CatalogResponse(Request request, Reply reply, UnaryOperator<String> hideSecrets) {
    this.request = request;
    this.reply = reply;
    this.hideSecrets = hideSecrets;
  }

  public Reply reply() {
    return reply;
  }

  public int status() {
    return reply.status();
  }

  public boolean isSuccess() {
    return status() / 100 == 2;
  }

  public boolean mentions(String errorCode) {
    return !isSuccess() && reply.body().contains(errorCode);
  }

  /** The first match in the text of an error. */
  public Optional<Matcher> findInError(Pattern pattern) {
    return Optional.of(pattern.matcher(reply.body())).filter(match -> !isSuccess() && match.find());
  }

  public JsonNode json() {
    requireSuccess();
    try {
      return Json.parse(reply.body());
    } catch (MalformedException e) {
      // Not quoted, since it may be a token.
      throw new CatalogException(
          "The answer to " + request + " is not JSON.", "Check the catalog's uri.");
    }
  }

  public void requireSuccess() {
    if (isSuccess()) {
      return;
    }
    throw new CatalogException(
        request + " was answered with " + reply + " (" + quotedError() + ").",
        status() == 401 || status() == 403 || status() == 419
            ? "Check the catalog's token or credential, and what it is allowed to do."
            : "Check the catalog's uri and warehouse, and the server's log.");
  }

  /** Throws only if the request was refused for lack of a right. */
  public void requireAllowed(String action, String rights) {
    if (status() == 403) {
      throw CatalogException.lacksRight(action, reply + ", " + quotedError(), rights);
    }
  }

  /** The start of the server's message, on one line and without secrets. */
  public String quotedError() {
    Matcher message = MESSAGE.matcher(reply.body());
    String text =
        hideSecrets.apply(message.find() ? message.group(1) : reply.body()).replaceAll("\\s+", " ");
    return text.substring(0, Math.min(text.length(), MAX_QUOTED_CHARACTERS));
  }

  /** Reads the response to a DELETE. It is false if there was nothing to delete. */
  public boolean hasDeleted() {
    if (status() == 404) {
      return false;
    }
    requireSuccess();
    return true;
  }

  /** Reads the response to a conditional write. HTTP 409 says that another writer was first. */
  public Outcome outcomeOfWrite() {
    if (status() == 409) {
      return Outcome.LOST;
    }
    requireSuccess();
    return Outcome.WRITTEN;
  }
}
