# Converts a manual page from Markdown to man(7), in POSIX awk so that a build needs nothing more.
#
#   awk -v source="PROJECT VERSION" -v date=YYYY-MM-DD -v output=PAGE.7 -f markdown_to_man.awk PAGE.md
#
# It takes a subset, and fails on anything else before it writes a line:
#   blocks  "# name(section)", ## and ### headings, paragraphs, fenced code, tables, flat lists
#           ("- " or "1. ", continued by indenting), and a term's line followed by ": definition"
#   inline  `code`, **bold**, [text](target), all in ASCII

function fail(reason) {
    printf "%s:%d: %s\n", FILENAME, FNR, reason | "cat >&2"
    failed = 1
    exit 1
}

function emit(line) {
    page = page line "\n"
}

# Keeps roff from reading text as an escape, or from setting it in characters that can't be pasted.
function escape(text,    out, i, c) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        out = out (c in glyph ? glyph[c] : c)
    }
    return out
}

# A link to another manual page, "[name(8)](name.md)", needs no address. Any other keeps it.
function link(markup,    cut, text, target) {
    cut = index(markup, "](")
    text = substr(markup, 2, cut - 2)
    target = substr(markup, cut + 2, length(markup) - cut - 2)
    if (text ~ /\([1-8]\)$/ || text == target)
        return inline(text)
    return inline(text) " (" escape(target) ")"
}

function inline(text,    out, size) {
    while (match(text, /[`*<[]|!\[|~~/)) {
        out = out escape(substr(text, 1, RSTART - 1))
        text = substr(text, RSTART)
        if (match(text, /^`[^`]+`/)) {
            size = RLENGTH
            out = out "\\fB" escape(substr(text, 2, size - 2)) "\\fR"
        } else if (match(text, /^\*\*[^*]+\*\*/)) {
            size = RLENGTH
            out = out "\\fB" bold(substr(text, 3, size - 4)) "\\fR"
        } else if (match(text, /^\[[^]]+\]\([^)]+\)/)) {
            size = RLENGTH
            out = out link(substr(text, 1, size))
        } else {
            fail("unsupported markup: " text)
        }
        text = substr(text, size + 1)
    }
    return out escape(text)
}

function bold(text) {
    text = inline(text)
    gsub(/\\f[BR]/, "", text)
    return text
}

function emit_text(roff) {
    emit((roff ~ /^\./ ? "\\&" : "") roff)
}

function add_row(line,    cells, count, i) {
    count = split(line, cells, "|") - 2
    if (line !~ /\|$/ || (rows > 0 && count != columns))
        fail("a table's row has the wrong number of cells")
    columns = count
    if (line ~ /^[|-]+$/)
        return
    rows++
    for (i = 1; i <= columns; i++) {
        gsub(/^ +| +$/, "", cells[i + 1])
        cell[rows, i] = inline(cells[i + 1])
        gsub(/`/, "", cells[i + 1])
        if (rows == 1 || length(cells[i + 1]) > width[i])
            width[i] = length(cells[i + 1])
    }
}

function emit_grid(    format, line, row, i) {
    for (i = 1; i <= columns; i++)
        format = format "l "
    # On a terminal, .ne lengthens the page, whose end would otherwise cut the table, with a warning.
    emit(".PP\n.ne " (rows + 3) "\n.TS\n" format ".")
    for (row = 1; row <= rows; row++) {
        line = "\\&" cell[row, 1]
        for (i = 2; i <= columns; i++)
            line = line "\t" cell[row, i]
        emit(line (row == 1 ? "\n_" : ""))
    }
    emit(".TE")
}

# The first cell is a tag. If several follow, each is labelled with its column's heading.
function emit_tagged_rows(    row, i) {
    for (row = 2; row <= rows; row++) {
        emit(".TP")
        emit_text(cell[row, 1])
        for (i = 2; i <= columns; i++) {
            if (i > 2)
                emit(".br")
            emit_text((columns > 2 ? cell[1, i] ": " : "") cell[row, i])
        }
    }
}

function end_block(    total, i) {
    if (rows > 0) {
        for (i = 1; i <= columns; i++)
            total += width[i] + COLUMN_GAP
        if (total - COLUMN_GAP <= TEXT_WIDTH)
            emit_grid()
        else
            emit_tagged_rows()
    } else if (pending != "") {
        emit(opener)
        emit_text(inline(pending))
    }
    rows = 0
    pending = ""
}

function begin_block(request, text) {
    end_block()
    opener = request
    pending = text
}

BEGIN {
    TEXT_WIDTH = 70 # what man leaves of an 80-column terminal
    COLUMN_GAP = 3
    glyph["\\"] = "\\e"
    glyph["-"] = "\\-"
    glyph["'"] = "\\(aq"
    glyph["\""] = "\\(dq"
    glyph["`"] = "\\(ga"
    glyph["^"] = "\\(ha"
    glyph["~"] = "\\(ti"
}

/[^ -~]/ { fail("a tab, or a character outside ASCII") }

FNR == 1 {
    if ($0 !~ /^# [A-Za-z0-9_-]+\([1-8]\)$/)
        fail("the first line must be \"# name(section)\"")
    split($2, title, /[()]/)
    emit("'\\\" t")
    emit(".TH " escape(toupper(title[1])) " " title[2] " \"" date "\" \"" escape(source) "\"")
    emit(".nh\n.ad l")
    next
}

/^```/ {
    end_block()
    in_code = !in_code
    emit(in_code ? ".PP\n.RS 4\n.nf" : ".fi\n.RE")
    next
}
in_code { emit_text(escape($0)); next }

/^$/ { end_block(); next }

/^###? / {
    end_block()
    emit(($1 == "##" ? ".SH" : ".SS") " \"" bold(substr($0, length($1) + 2)) "\"")
    next
}

/^\|/ {
    if (pending != "")
        fail("a table needs a blank line before it")
    add_row($0)
    next
}
rows > 0 { fail("a table needs a blank line after it") }

/^- / { begin_block(".IP \\(bu 2", substr($0, 3)); next }
/^[0-9]+\. / { begin_block(".IP " $1 " 4", substr($0, length($1) + 2)); next }

/^: / && pending != "" {
    opener = ".TP\n\\&" inline(pending)
    pending = substr($0, 3)
    next
}

/^ *([#>+:|]|- |[0-9]+\. |```|---|===)/ || (/^ / && pending == "") { fail("unsupported block: " $0) }

pending == "" { begin_block(".PP", $0); next }
{ sub(/^ +/, ""); pending = pending " " $0 }

END {
    if (failed)
        exit 1
    if (in_code)
        fail("a code block is not closed")
    end_block()
    # A heading begins a paragraph by itself.
    gsub(/"\n\.PP\n/, "\"\n", page)
    printf "%s", page > output
}
