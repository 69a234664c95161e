import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Stands in for the AWS Glue Data Catalog, with its paging, batch limits and version ids. It admits
 * the access key {@code made-up-key}, and throttles every eleventh signed request.
 */
public final class GlueStub {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int PAGE_SIZE = 40;
  private static final int NAMES_IN_A_PAGE = 3;
  private static final int THROTTLED_EVERY = 11;

  private final TreeSet<String> databases = new TreeSet<>();
  private final TreeMap<String, ObjectNode> tables = new TreeMap<>();
  private final Map<String, TreeMap<String, JsonNode>> partitions = new HashMap<>();
  private int requests;

  private static final class Refusal extends RuntimeException {
    private final String type;

    Refusal(String type, String message) {
      super(message);
      this.type = type;
    }
  }

  public static void main(String[] arguments) throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", new GlueStub()::handle);

    server.start();
    System.out.println("Listening at http://127.0.0.1:" + server.getAddress().getPort());
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  /** Answers STS's AssumeRoleWithWebIdentity, by which a pod on Kubernetes signs in. */
  private static void assumeRole(HttpExchange exchange) throws IOException {
    String answer =
        """
        <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
        <AccessKeyId>made-up-key</AccessKeyId><SecretAccessKey>made-up-secret</SecretAccessKey>
        <SessionToken>made-up-token</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>
        </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>\
        """;
    send(exchange, 200, "text/xml", answer.getBytes(StandardCharsets.UTF_8));
  }

  private void handle(HttpExchange exchange) throws IOException {
    if (!exchange.getRequestHeaders().containsKey("X-Amz-Target")) {
      assumeRole(exchange);
      return;
    }
    JsonNode request = JSON.readTree(exchange.getRequestBody());
    ObjectNode answer = JSON.createObjectNode();
    int status = 200;
    try {
      String authorization = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
      require(
          authorization.contains("Credential=made-up-key/"),
          "UnrecognizedClientException",
          authorization);
      boolean isSigned = authorization.contains("Signature=");
      require(
          !isSigned || ++requests % THROTTLED_EVERY != 0, "ThrottlingException", "Rate exceeded");
      run(
          exchange.getRequestHeaders().getFirst("X-Amz-Target").replace("AWSGlue.", ""),
          request,
          answer);
    } catch (Refusal refusal) {
      status = 400;
      answer.put("__type", refusal.type).put("message", refusal.getMessage());
    }
    send(exchange, status, "application/x-amz-json-1.1", JSON.writeValueAsBytes(answer));
  }

  private static void send(HttpExchange exchange, int status, String type, byte[] body)
      throws IOException {
    exchange.getResponseHeaders().set("Content-Type", type);
    exchange.sendResponseHeaders(status, body.length);
    try (OutputStream output = exchange.getResponseBody()) {
      output.write(body);
    }
  }

  private void run(String action, JsonNode request, ObjectNode answer) {
    String database = request.path("DatabaseName").asText();
    String table =
        database
            + "."
            + request
                .path("TableName")
                .asText(request.path("Name").asText(request.at("/TableInput/Name").asText()));
    String after = request.path("NextToken").asText("");
    switch (action) {
      case "GetDatabases" ->
          pageOfNames(
              databases.tailSet(after, false).stream()
                  .map(name -> JSON.createObjectNode().put("Name", name)),
              "DatabaseList",
              answer);
      case "GetTables" -> {
        require(databases.contains(database), "EntityNotFoundException", database);
        pageOfNames(
            tables.subMap(database + "." + after, false, database + "/", false).values().stream(),
            "TableList",
            answer);
      }
      case "CreateDatabase" ->
          require(
              databases.add(request.at("/DatabaseInput/Name").asText()),
              "AlreadyExistsException",
              "Database");
      case "GetTable" -> answer.set("Table", existing(table));
      case "CreateTable" -> {
        require(databases.contains(database), "EntityNotFoundException", database);
        require(!tables.containsKey(table), "AlreadyExistsException", table);
        store(table, request, 0);
        partitions.put(table, new TreeMap<>());
      }
      case "UpdateTable" -> {
        String version = existing(table).get("VersionId").asText();
        require(
            request.path("VersionId").asText(version).equals(version),
            "ConcurrentModificationException",
            table);
        store(table, request, Integer.parseInt(version) + 1);
      }
      case "DeleteTable" -> tables.remove(table, existing(table));
      case "GetPartitions" -> page(table, after, answer);
      case "BatchCreatePartition" -> {
        for (JsonNode input : batch(table, request.get("PartitionInputList"), 100)) {
          if (partitions.get(table).putIfAbsent(input.get("Values").toString(), input) != null) {
            addError(answer, input, "AlreadyExistsException");
          }
        }
      }
      case "BatchUpdatePartition" -> {
        require(request.get("Entries").size() <= 100, "ValidationException", "Entries");
        for (JsonNode entry : request.get("Entries")) {
          partitions
              .get(table)
              .replace(entry.get("PartitionValueList").toString(), entry.get("PartitionInput"));
        }
      }
      case "BatchDeletePartition" -> {
        for (JsonNode input : batch(table, request.get("PartitionsToDelete"), 25)) {
          if (partitions.get(table).remove(input.get("Values").toString()) == null) {
            addError(answer, input, "EntityNotFoundException");
          }
        }
      }
      default -> throw new Refusal("UnknownOperationException", action);
    }
  }

  private ObjectNode existing(String table) {
    require(tables.containsKey(table), "EntityNotFoundException", table);
    return tables.get(table);
  }

  /** As in Glue, the input replaces the whole definition. */
  private void store(String table, JsonNode request, int version) {
    ObjectNode input = (ObjectNode) request.get("TableInput");
    input
        .findValuesAsText("Comment")
        .forEach(
            comment ->
                require(
                    comment.length() <= 255 && !comment.contains("\n"),
                    "ValidationException",
                    "Comment"));
    tables.put(
        table,
        input
            .put("VersionId", Integer.toString(version))
            .set("DatabaseName", request.get("DatabaseName")));
  }

  private void page(String table, String after, ObjectNode answer) {
    existing(table);
    ArrayNode page = answer.putArray("Partitions");
    partitions.get(table).tailMap(after, false).values().stream()
        .limit(PAGE_SIZE)
        .forEach(page::add);
    if (page.size() == PAGE_SIZE) {
      answer.put("NextToken", page.get(PAGE_SIZE - 1).get("Values").toString());
    }
  }

  private static void pageOfNames(Stream<ObjectNode> rest, String field, ObjectNode answer) {
    ArrayNode page = answer.putArray(field);
    rest.limit(NAMES_IN_A_PAGE).forEach(page::add);
    if (page.size() == NAMES_IN_A_PAGE) {
      answer.set("NextToken", page.get(NAMES_IN_A_PAGE - 1).get("Name"));
    }
  }

  private JsonNode batch(String table, JsonNode inputs, int limit) {
    require(
        inputs.size() <= limit, "ValidationException", "A batch has at most " + limit + " members");
    int keys = existing(table).path("PartitionKeys").size();
    inputs.forEach(
        input ->
            require(
                input.get("Values").size() == keys,
                "InvalidInputException",
                "Number of partition values"));
    return inputs;
  }

  private static void addError(ObjectNode answer, JsonNode input, String code) {
    ObjectNode error =
        answer.withArrayProperty("Errors").addObject().set("PartitionValues", input.get("Values"));
    error.putObject("ErrorDetail").put("ErrorCode", code).put("ErrorMessage", code);
  }

  private static void require(boolean condition, String type, String message) {
    if (!condition) {
      throw new Refusal(type, message);
    }
  }
}
