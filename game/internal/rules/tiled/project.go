package tiled

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A map names its classes and enums, and Tiled's project file defines them.
type project struct {
	Folders     []string     `json:"folders"`
	Types       []customType `json:"propertyTypes"`
	ObjectTypes string       `json:"objectTypesFile"` // where classes were until Tiled 1.9
}

type customType struct {
	Name       string     `json:"name"       xml:"name,attr"`
	Values     []string   `json:"values"     xml:"-"` // of an enum
	Members    properties `json:"members"    xml:"property"`
	Properties properties `json:"properties" xml:"-"` // Members, in a file of object types

	byName   map[string]*property
	defaults settings // once it has been used
}

type objectTypes struct {
	Types []customType `xml:"objecttype"`
}

func (o *objectTypes) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &o.Types) }

// readProject reads the types of the nearest project that holds the map: in its
// folder, or else in one above.
func (l *loader) readProject() error {
	path, err := filepath.Abs(l.path)
	for dir := path; err == nil && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		entries, _ := os.ReadDir(dir) // a folder that cannot be listed has no project
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".tiled-project" || strings.HasPrefix(entry.Name(), "._") { // macOS leaves those
				continue
			}
			file := filepath.Join(dir, entry.Name())
			p, err := read[project](l, file)
			if err != nil {
				return fmt.Errorf("its project %s: %w", file, err)
			}
			holds := func(folder string) bool {
				inside, err := filepath.Rel(beside(file, folder), path)
				return err == nil && filepath.IsLocal(inside)
			}
			if dir == filepath.Dir(path) || len(p.Folders) == 0 || slices.ContainsFunc(p.Folders, holds) {
				return l.useProject(file, p)
			}
		}
	}
	return err
}

func (l *loader) useProject(path string, p *project) error {
	if p.ObjectTypes != "" {
		path = beside(path, p.ObjectTypes)
		old, err := read[objectTypes](l, path)
		if err != nil && !os.IsNotExist(err) { // Tiled names the file before there is one
			return fmt.Errorf("its project's object types %s: %w", path, err)
		}
		if err == nil {
			p.Types = append(old.Types, p.Types...)
		}
	}
	for i := range p.Types {
		t := &p.Types[i]
		t.Members, t.byName = append(t.Members, t.Properties...), map[string]*property{}
		for j := range t.Members {
			t.byName[t.Members[j].Name] = &t.Members[j]
		}
		l.types[fold(t.Name)] = t
	}
	return nil
}

// defaults returns the settings that come with a class.
func (l *loader) defaults(class string) settings {
	t := l.types[fold(class)]
	if t == nil {
		return nil
	}
	if t.defaults == nil {
		t.defaults = settings{} // which a class that holds itself finds
		t.defaults = t.defaults.with(l.settings(t.Members))
	}
	return t.defaults
}

// settings returns those of the properties that mean something here. The members
// of one that is a class count too, unless a plain property has their name. An
// empty value counts as none.
func (l *loader) settings(list properties) settings { return l.flatten(list, nil, 0) }

// maxNesting bounds classes within classes, each of which reads its JSON again.
const maxNesting = 4

func (l *loader) flatten(list properties, of *customType, depth int) settings {
	if len(list) == 0 || depth > maxNesting {
		return nil
	}
	nested, plain := settings{}, settings{}
	for _, p := range list {
		if of != nil && of.byName[p.Name] != nil { // JSON gives no types for members
			p.Type, p.Custom = of.byName[p.Name].Type, of.byName[p.Name].Custom
		}
		t := l.types[fold(p.Custom)]
		if members := p.members(); p.Type == "class" || members != nil {
			if t == nil && p.Custom != "" {
				l.skip(unknownClasses, p.Custom, 1)
			}
			if depth == 0 { // the defaults of a class hold those of its members
				nested = nested.with(l.defaults(p.Custom))
			}
			nested = nested.with(l.flatten(members, t, depth+1))
			continue
		}
		text := fold(string(cmp.Or(p.Value, p.Default)))
		if i, err := strconv.Atoi(text); err == nil && t != nil && i >= 0 && i < len(t.Values) { // an enum that is saved as a number
			text = fold(t.Values[i])
		}
		if name := known[key(p.Name)]; name != "" && text != "" {
			plain[name] = text
		}
	}
	return nested.with(plain)
}
