package dev.cairn.table.delta;

import dev.cairn.table.DataFile;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;

/** The files of a Delta table, as commits move it from one version to the next. */
final class LiveFiles {
  private final Map<String, DataFile> live = new LinkedHashMap<>();

  LiveFiles(Collection<DataFile> files) {
    files.forEach(file -> live.put(FileActions.key(file), file));
  }

  List<DataFile> list() {
    return List.copyOf(live.values());
  }

  void apply(Actions commit) {
    apply(commit, (file, sign) -> {});
  }

  /**
   * Tells {@code effect} of each file that came (1) or went (-1). One that is added while it is
   * live does both, and one that is removed while it is not does neither.
   */
  void apply(Actions commit, ObjIntConsumer<DataFile> effect) {
    for (Actions.FileAction action : commit.files()) {
      DataFile file = action.file();
      DataFile gone =
          action.adds()
              ? live.put(FileActions.key(file), file)
              : live.remove(FileActions.key(file));
      if (gone != null) {
        effect.accept(gone, -1);
      }
      if (action.adds()) {
        effect.accept(file, 1);
      }
    }
  }
}
