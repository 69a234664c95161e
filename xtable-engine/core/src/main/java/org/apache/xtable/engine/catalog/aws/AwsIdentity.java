package org.apache.xtable.engine.catalog.aws;

import static java.util.stream.Collectors.toList;

import java.util.Optional;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.catalog.CatalogException;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest;
import software.amazon.awssdk.services.sts.model.Tag;

/** Who signs a catalog's requests, and where: its options first, and then the SDK's own chains. */
final class AwsIdentity {
  private static final String ROLE = "client.assume-role.";
  private static final String ROLE_TAG = ROLE + "tags.";

  private AwsIdentity() {}

  static Region region(CatalogSpec catalog) {
    return catalog
        .option("rest.signing-region", "region", ROLE + "region", "client.region")
        .map(Region::of)
        .orElseGet(() -> new DefaultAwsRegionProviderChain().getRegion());
  }

  /** A name such as fips-us-east-1 only chooses the endpoint, as in the SDK's own clients. */
  static Region withoutFips(Region region) {
    return Region.of(region.id().replaceFirst("fips-|-fips", ""));
  }

  static AwsCredentialsProvider credentials(
      CatalogSpec catalog, Region region, SdkHttpClient http) {
    Optional<AwsCredentials> keys = keys(catalog, "").or(() -> keys(catalog, "rest."));
    boolean usesOtherClass =
        catalog.option("client.credentials-provider").isPresent()
            || catalog
                .option("client.factory")
                .filter(name -> !name.equals("org.apache.iceberg.aws.AssumeRoleAwsClientFactory"))
                .isPresent();
    if (usesOtherClass) {
      throw CatalogException.lasting(
          "The catalog signs in through a class of Iceberg's, and we would sign in as someone"
              + " else.",
          "Define it under spark.xtable.catalog, with its keys, its role or an AWS profile.");
    }
    AwsCredentialsProvider own =
        keys.<AwsCredentialsProvider>map(StaticCredentialsProvider::create)
            .or(() -> catalog.option("profile").map(ProfileCredentialsProvider::create))
            .orElseGet(() -> DefaultCredentialsProvider.builder().build());
    if (catalog.option(ROLE + "arn").isEmpty()) {
      return own;
    }
    return StsAssumeRoleCredentialsProvider.builder()
        .stsClient(
            StsClient.builder().region(region).credentialsProvider(own).httpClient(http).build())
        .refreshRequest(role(catalog))
        .build();
  }

  private static Optional<AwsCredentials> keys(CatalogSpec catalog, String prefix) {

    return catalog
        .option(prefix + "access-key-id")
        .map(
            id -> {
              String secret = CatalogException.requireOption(catalog, prefix + "secret-access-key");
              return catalog
                  .option(prefix + "session-token")
                  .<AwsCredentials>map(token -> AwsSessionCredentials.create(id, secret, token))
                  .orElseGet(() -> AwsBasicCredentials.create(id, secret));
            });
  }

  private static AssumeRoleRequest role(CatalogSpec catalog) {
    return AssumeRoleRequest.builder()
        .roleArn(catalog.option(ROLE + "arn").orElseThrow())
        .roleSessionName(catalog.option(ROLE + "session-name").orElse("xtable"))
        .externalId(catalog.option(ROLE + "external-id").orElse(null))
        .durationSeconds(catalog.option(ROLE + "timeout-sec").map(Integer::valueOf).orElse(null))
        .tags(
            catalog.options().entrySet().stream()
                .filter(option -> option.getKey().startsWith(ROLE_TAG))
                .map(
                    option ->
                        Tag.builder()
                            .key(option.getKey().substring(ROLE_TAG.length()))
                            .value(option.getValue())
                            .build())
                .collect(toList()))
        .build();
  }
}
