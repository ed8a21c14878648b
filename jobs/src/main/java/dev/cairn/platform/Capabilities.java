package dev.cairn.platform;

/**
 * What the Spark in use allows. Code asks for the ability that it needs, and not for the name of a
 * platform.
 *
 * @param localDriver whether the driver is this JVM. Over Spark Connect it is not
 * @param sparkInternals whether plans and RDDs are in reach too. A vendor may have changed them
 * @param fileListing whether this JVM can list the files that Spark reads. A thin client cannot
 * @param tableFiles whether a table's history may be read from its files, and not only through
 *     Spark
 * @param cache whether DataFrames can be cached. Serverless compute refuses that
 * @param statementMetadata whether the commit of a SQL statement can carry Cairn's metadata.
 *     Serverless compute refuses that too
 * @param managedCommits whether the platform orders all commits to a table that is written by name,
 *     as Databricks does
 */
public record Capabilities(
    boolean localDriver,
    boolean sparkInternals,
    boolean fileListing,
    boolean tableFiles,
    boolean cache,
    boolean statementMetadata,
    boolean managedCommits) {
  Capabilities withoutInternals() {
    return new Capabilities(
        localDriver,
        /* sparkInternals= */ false,
        fileListing,
        tableFiles,
        cache,
        statementMetadata,
        managedCommits);
  }
}
