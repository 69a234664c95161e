package org.apache.xtable.engine.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Verifies Signature Version 4 from the bytes that arrived, with none of the AWS SDK.
 *
 * @param token empty for a key that is not temporary
 */
record SignatureCheck(String keyId, String secret, String token, String region, String service) {
  private static final Pattern AUTHORIZATION =
      Pattern.compile(
          "AWS4-HMAC-SHA256 Credential=([^/]+)/[^,]+, ?SignedHeaders=([^,]+), ?Signature=(\\w+)");

  /** Empty if the request is signed as it should be. Like AWS, it quotes what it expected. */
  Optional<Front.Answer> refusalOf(Front.Call call) throws GeneralSecurityException {
    Matcher given = AUTHORIZATION.matcher(call.header("Authorization"));
    if (!given.matches()) {
      return refusal("Missing Authentication Token");
    }
    List<String> signed = List.of(given.group(2).split(";", -1));
    String canonical =
        String.join(
            "\n",
            call.method(),
            // Every service but S3 itself encodes the path a second time.
            Stream.of(call.path().split("/", -1)).map(SignatureCheck::encode).collect(joining("/")),
            canonicalQuery(Objects.toString(call.target().getRawQuery(), "")),
            signed.stream().map(name -> name + ":" + call.header(name) + "\n").collect(joining()),
            given.group(2),
            digest(call.body()));
    String time = call.header("X-Amz-Date");
    List<String> scope = List.of(time.substring(0, 8), region, service, "aws4_request");
    byte[] key = ("AWS4" + secret).getBytes(UTF_8);
    for (String part : scope) {
      key = hmac(key, part);
    }
    String text =
        String.join("\n", "AWS4-HMAC-SHA256", time, String.join("/", scope), digest(canonical));
    boolean isValid =
        given.group(1).equals(keyId)
            && call.header("X-Amz-Security-Token").equals(token)
            && signed.containsAll(List.of("host", "x-amz-date"))
            && HexFormat.of().formatHex(hmac(key, text)).equals(given.group(3));
    return isValid
        ? Optional.empty()
        : refusal("The signature does not match. Token: " + call.header("X-Amz-Security-Token"));
  }

  private static Optional<Front.Answer> refusal(String message) {
    return Optional.of(
        new Front.Answer(
            403, "{\"__type\":\"InvalidSignatureException\",\"message\":\"" + message + "\"}"));
  }

  private static String canonicalQuery(String query) {
    return Stream.of(query.split("&", -1))
        .filter(field -> !field.isEmpty())
        .map(field -> (field.contains("=") ? field : field + "=").split("=", 2))
        .map(parts -> Stream.of(parts).map(part -> encode(URLDecoder.decode(part, UTF_8))).toList())
        .sorted(Comparator.comparing(parts -> parts.get(0)))
        .map(parts -> String.join("=", parts))
        .collect(joining("&"));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8)
        .replace("+", "%20")
        .replace("*", "%2A")
        .replace("%7E", "~");
  }

  private static String digest(String text) throws GeneralSecurityException {
    return HexFormat.of()
        .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
  }

  private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    return mac.doFinal(text.getBytes(UTF_8));
  }
}
