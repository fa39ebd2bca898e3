package postgresql

import (
	"fmt"
	"slices"
	"strings"
)

// mostObjectsNamed is how many objects of a schema that differ alike still get a line each.
const mostObjectsNamed = 20

// accessReport puts edits into words, as what is so before they are made. The zero value is empty.
type accessReport struct {
	privileges map[reportedCell][]string
}

// reportedCell is what one line says, apart from the privileges.
type reportedCell struct {
	object                *accessObject
	role, column, grantor string
	step                  accessStep
}

func (r *accessReport) add(o *accessObject, edit accessEdit) {
	if r.privileges == nil {
		r.privileges = map[reportedCell][]string{}
	}
	cell := reportedCell{o, edit.role, edit.column, edit.grantor, edit.step}
	r.privileges[cell] = append(r.privileges[cell], edit.privilege)
}

func (r *accessReport) lines() (lines []string) {
	type alike struct{ before, plural, after string }
	verbs := map[accessStep]string{
		stepGrant: "lacks", stepGrantOption: "lacks the grant option of",
		stepRevoke: "has", stepRevokeOption: "has the grant option of",
	}
	groups := map[alike][]string{}
	for cell, privileges := range r.privileges {
		o := cell.object
		key := alike{
			before: cell.role + " " + verbs[cell.step] + " " + strings.Join(sortedSet(privileges), ", ") + " on ",
			after:  when(cell.grantor != "", ", granted by "+cell.grantor),
		}
		switch {
		case cell.column != "":
			groups[key] = append(groups[key], "column "+o.qualifiedName()+"."+cell.column)
			continue
		case o.of.InSchema() && !o.future:
			key.plural = o.of.noun() + "s in schema " + o.Schema
		}
		groups[key] = append(groups[key], o.String())
	}
	for key, objects := range groups {
		if key.plural != "" && len(objects) > mostObjectsNamed {
			objects = []string{fmt.Sprintf("%d %s, such as %s", len(objects), key.plural, slices.Min(objects))}
		}
		for _, object := range objects {
			lines = append(lines, key.before+object+key.after)
		}
	}
	slices.Sort(lines)
	return lines
}
