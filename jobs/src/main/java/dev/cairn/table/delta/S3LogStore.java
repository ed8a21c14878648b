package dev.cairn.table.delta;

import dev.cairn.platform.Failures;
import dev.cairn.platform.storage.Storage;
import io.delta.storage.S3SingleDriverLogStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.slf4j.LoggerFactory;

/**
 * A Delta LogStore for S3 that is safe across drivers where the client has conditional writes, as
 * S3A has from Hadoop 3.4.2. With another client it commits as Delta's own does. It asks S3A for
 * only the end of a log.
 */
public class S3LogStore extends S3SingleDriverLogStore {
  private static final String CONDITIONAL = "fs.option.create.conditional.overwrite";

  /** What S3A throws for the HTTP statuses 405 and 501. */
  private static final String NOT_IMPLEMENTED = "AWSUnsupportedFeatureException";

  private final S3SingleDriverLogStore fromName;

  public S3LogStore(Configuration hadoop) {
    super(hadoop);
    Configuration fast = new Configuration(hadoop);
    fast.setBoolean("delta.enableFastS3AListFrom", true);
    this.fromName = new S3SingleDriverLogStore(fast);
  }

  /**
   * Tries whether the store refuses to write over a file. Some that speak S3 ignore the condition,
   * or reject it.
   */
  static boolean excludesRivals(FileSystem files, Path folder) throws IOException {
    if (!files.hasPathCapability(folder, CONDITIONAL)) {
      return false;
    }
    Path trial = new Path(folder, ".cairn_trial_" + UUID.randomUUID());
    try {
      if (create(files, trial, new byte[] {1})) {
        create(files, trial, new byte[] {2});
      }
      return false;
    } catch (FileAlreadyExistsException e) {
      return true;
    } finally {
      files.delete(trial, false);
    }
  }

  @Override
  public void write(Path path, Iterator<String> lines, Boolean overwrite, Configuration hadoop)
      throws IOException {
    FileSystem files = path.getFileSystem(hadoop);
    if (overwrite || !files.hasPathCapability(path, CONDITIONAL)) {
      super.write(path, lines, overwrite, hadoop);
    } else if (files.exists(path)) {
      throw new FileAlreadyExistsException(path.toString());
    } else {
      List<String> all = new ArrayList<>();
      lines.forEachRemaining(all::add);
      String text = all.stream().map(line -> line + "\n").collect(Collectors.joining());
      if (!create(files, path, text.getBytes(StandardCharsets.UTF_8))) {
        if (!hadoop.getBoolean(Storage.SINGLE_WRITER_KEY, false)) {
          throw new IOException(
              "The store rejects the conditional write of %s, so a rival could write over it. If only one job at a time writes here, set cairn.single-writer=true."
                  .formatted(path));
        }
        super.write(path, all.iterator(), false, hadoop);
      }
    }
  }

  @Override
  public Iterator<FileStatus> listFrom(Path path, Configuration hadoop) throws IOException {
    if (path.getFileSystem(hadoop)
        .getClass()
        .getName()
        .equals("org.apache.hadoop.fs.s3a.S3AFileSystem")) {
      try {
        return fromName.listFrom(path, hadoop);
      } catch (LinkageError e) {
        LoggerFactory.getLogger(S3LogStore.class)
            .debug("Delta was built for another S3A, so the whole log is listed", e);
      }
    }
    return super.listFrom(path, hadoop);
  }

  /**
   * Returns false if the store does not take the condition.
   *
   * <p>The client repeats a request whose answer is lost, and is then refused for its own file. So
   * the content decides.
   */
  private static boolean create(FileSystem files, Path path, byte[] content) throws IOException {
    FSDataOutputStreamBuilder<?, ?> file = files.createFile(path);
    file.must(CONDITIONAL, true);
    try (OutputStream out = file.build()) {
      out.write(content);
    } catch (IOException e) {
      if (Failures.causes(e)
          .anyMatch(cause -> cause.getClass().getSimpleName().equals(NOT_IMPLEMENTED))) {
        return false;
      }
      if (!files.exists(path)) {
        throw e;
      }
      try (InputStream in = files.open(path)) {
        if (!Arrays.equals(in.readAllBytes(), content)) {
          throw new FileAlreadyExistsException(path.toString());
        }
      }
    }
    return true;
  }
}
