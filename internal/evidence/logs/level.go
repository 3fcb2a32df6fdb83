package logs

import (
	"strings"

	"guardian/gen"
)

// levelRank returns a level's place in the order from info to fatal. A line without a level ranks just above info, since it may say
// more than one that calls itself info.
func levelRank(level gen.JournalEntryLevel) int {
	switch level {
	case gen.JournalEntryLevelInfo:
		return 0
	case gen.JournalEntryLevelWarning:
		return 2
	case gen.JournalEntryLevelError:
		return 3
	case gen.JournalEntryLevelFatal:
		return 4
	}
	return 1
}

func isErrorLevel(level gen.JournalEntryLevel) bool {
	return level == gen.JournalEntryLevelError || level == gen.JournalEntryLevelFatal
}

// levelNamed returns the level that a word names, in any case.
func levelNamed(word string) gen.JournalEntryLevel {
	var lower [len("information")]byte
	if len(word) > len(lower) {
		return ""
	}
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	switch string(lower[:len(word)]) {
	case "trace", "debug", "dbug", "dbg", "debg", "info", "inf", "information", "notice", "note", "log", "system":
		return gen.JournalEntryLevelInfo
	case "warn", "warning", "wrn":
		return gen.JournalEntryLevelWarning
	case "error", "err", "erro", "severe", "fail":
		return gen.JournalEntryLevelError
	case "fatal", "ftl", "panic", "dpanic", "crit", "critical", "alert", "emerg", "emergency":
		return gen.JournalEntryLevelFatal
	}
	return ""
}

// markedLevel returns the level of a word that is marked as one: by brackets, as in [error] and [proxy:error], or by capitals,
// as in ERROR, ERROR:root:text and production.ERROR:.
func markedLevel(word string) gen.JournalEntryLevel {
	if len(word) < 3 {
		return ""
	}
	if word[0] == '[' || word[0] == '<' {
		inner := word[1:]
		if end := strings.IndexAny(inner, "]>/"); end >= 0 {
			inner = inner[:end]
		}
		return levelNamed(inner[strings.LastIndexByte(inner, ':')+1:])
	}
	name, _, colon := strings.Cut(word, ":")
	if colon {
		name = name[strings.LastIndexByte(name, '.')+1:]
	}
	name = strings.TrimRight(name, "!]")
	if len(name) < 3 || !isUpper(name[0]) || !isUpper(name[len(name)-1]) {
		return ""
	}
	return levelNamed(name)
}

// levelIn finds the level that a line gives itself in its first words.
func levelIn(text string) gen.JournalEntryLevel {
	text = strings.TrimLeft(text, " ")
	if level := phpLevel(text); level != "" {
		return level
	}
	const mostWords = 6  // the usual formats have their level among so many words
	startsClause := true // at the start, or after a program's name such as "psql:"
	rest := text
	for i := 0; i < mostWords && rest != ""; i++ {
		var word string
		if end := indexBlank(rest); end >= 0 {
			word = rest[:end]
			rest = rest[end+1:]
		} else {
			word, rest = rest, ""
		}
		if level := markedLevel(word); level != "" {
			return level
		}
		name, colon := strings.CutSuffix(word, ":")
		mayBeLevel := colon && startsClause || i == 0 && isUnmarkedLevel(name)
		if level := levelNamed(name); level != "" && mayBeLevel {
			return level
		}
		startsClause = colon
	}
	if isException(text) {
		return gen.JournalEntryLevelError
	}
	return ""
}

// indexBlank returns the index of the first space or tab, or -1.
func indexBlank(text string) int {
	for i := range len(text) {
		if text[i] == ' ' || text[i] == '\t' {
			return i
		}
	}
	return -1
}

// isUnmarkedLevel reports whether a first word is a level even without a mark, as in "Error connecting to the database".
func isUnmarkedLevel(word string) bool {
	return strings.EqualFold(word, "error") || strings.EqualFold(word, "fatal") || strings.EqualFold(word, "warning")
}

// phpLevel returns the level of a line that starts like one of PHP's errors, or "".
func phpLevel(text string) gen.JournalEntryLevel {
	text = strings.TrimPrefix(text, "PHP ")
	switch {
	case hasAnyPrefix(text, "Fatal error:", "Parse error:", "Recoverable fatal error:"):
		return gen.JournalEntryLevelFatal
	case strings.HasPrefix(text, "Warning:"):
		return gen.JournalEntryLevelWarning
	case hasAnyPrefix(text, "Notice:", "Deprecated:"):
		return gen.JournalEntryLevelInfo
	}
	return ""
}
