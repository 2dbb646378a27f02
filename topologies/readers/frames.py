"""pandas frames and Parquet files, as the text of a table, so that their layout is judged like any other's."""

import io
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from topologies.readers.containers import MAX_UNPACKED, check_unpacked
from topologies.readers.source import Options, Source


def read_parquet(source: Source) -> Source:
    try:
        # Repeated text is stored once, and stays so until its full size is known.
        metadata = parquet.read_metadata(pa.BufferReader(source.content))
        stored = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
        check_unpacked(source, max(stored, 8 * metadata.num_rows * metadata.num_columns), MAX_UNPACKED)
        table = parquet.ParquetFile(pa.BufferReader(source.content), read_dictionary=metadata.schema.names).read()
        check_unpacked(source, sum(_text_size(chunk) for column in table for chunk in column.chunks), MAX_UNPACKED)
        return frame_as_text(f"{source.name} (its table)", table.to_pandas(), source.options)
    except (pa.ArrowException, OSError) as error:
        raise source.error(f"cannot be read as Parquet: {error}") from None


def _text_size(chunk: Any) -> int:
    if not pa.types.is_dictionary(chunk.type) or pa.types.is_primitive(chunk.type.value_type):
        return 0
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0


def frame_as_text(name: str, frame: pd.DataFrame, options: Options) -> Source:
    """The index and the columns' names are part of the table, unless they only count."""
    Source(name, b"", options).refuse_options(("separator", "header", "skip", "comments"), "a frame")
    names, index = list(map(str, frame.columns)), frame.index
    columns = [frame.iloc[:, place] for place in range(len(names))]
    has_header = names != list(map(str, range(len(names))))
    is_labelled = len(index) == len(names) > 2 and sorted(map(str, index)) == sorted(names)
    if is_labelled and (has_header or list(map(str, index)) != names):
        names, columns, has_header = ["", *names], [index, *columns], True
    elif any(index.names) or not pd.api.types.is_integer_dtype(index):
        names, has_header = [*(str(level or "") for level in index.names), *names], True
        columns = [*map(index.get_level_values, range(index.nlevels)), *columns]
    arrays = [pa.array(column if column.dtype.kind in "iufb" else column.astype("string")) for column in columns]
    text = io.BytesIO()
    csv.write_csv(pa.table(arrays, names), text, csv.WriteOptions(include_header=has_header))
    options = options._replace(encoding=None, separator=",", header=has_header, skip=0, comments=False)
    return Source(name, text.getvalue(), options)
