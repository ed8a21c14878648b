package dev.cairn.aggregate;

import java.io.Serializable;

/** What a scan can compute from a group's values: a state, or a finished holistic aggregate. */
public sealed interface Reduction extends Serializable permits StateKind, HolisticAggregation {}
