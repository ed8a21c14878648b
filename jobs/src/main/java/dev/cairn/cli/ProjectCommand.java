package dev.cairn.cli;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.lake.Engine;
import dev.cairn.model.Project;
import java.util.List;

/** A command that reads the definitions. */
abstract class ProjectCommand extends BaseCommand {
  List<DefinitionFile> definitionFiles(Engine engine) {
    return DefinitionFiles.load(definitions, () -> engine.storage().hadoop());
  }

  Project readProject(Engine engine) {
    return Definitions.read(definitionFiles(engine), engine.settings().dbtSchema());
  }
}
