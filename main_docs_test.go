package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), " ") }

// The examples are compiled, and so is whatever is quoted from them.
func TestTheCodeInTheReadmeAndTheGuideIsAnExamples(t *testing.T) {
	names, _ := filepath.Glob("netsync/examples/*/*.go")
	names = append(names, "netsync/lab/site.go", "netsync/lab/join.go")
	var source string
	for _, name := range names {
		source += squeeze(read(t, name))
	}
	for _, page := range []string{"README.md", "docs/writing-a-game.md"} {
		blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(t, page), -1)
		if blocks == nil {
			t.Errorf("%s shows no code", page)
		}
		for _, block := range blocks {
			if !strings.Contains(source, squeeze(block[1])) {
				t.Errorf("%s has code that is in no example:\n%s", page, block[1])
			}
		}
	}
}

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	pages := []string{"README.md", "CHANGELOG.md"}
	err := filepath.WalkDir("docs", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".md") {
			pages = append(pages, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	link, punctuation := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\pL\d\n_ #-]`)
	for _, page := range pages {
		prose := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(read(t, page), "")
		for _, found := range link.FindAllStringSubmatch(prose, -1) {
			target, heading := filepath.Join(filepath.Dir(page), found[1]), found[2]
			if found[1] == "" {
				target = page
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if heading != "" {
				anchors := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(read(t, target)), ""), " ", "-")
				if !strings.Contains(anchors, "#-"+heading+"\n") {
					t.Errorf("%s: %s has no heading %q", page, target, heading)
				}
			}
		}
	}
}
