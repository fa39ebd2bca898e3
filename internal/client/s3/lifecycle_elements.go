package s3

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
)

// ruleElements are the leaves of a rule that Rule has a field for. Only tags may be repeated.
var ruleElements = strings.Fields(`
	ID Status Prefix
	Filter/Prefix Filter/Tag/Key Filter/Tag/Value Filter/ObjectSizeGreaterThan Filter/ObjectSizeLessThan
	Filter/And/Prefix Filter/And/Tag/Key Filter/And/Tag/Value
	Filter/And/ObjectSizeGreaterThan Filter/And/ObjectSizeLessThan
	Expiration/Days Expiration/Date Expiration/ExpiredObjectDeleteMarker
	NoncurrentVersionExpiration/NoncurrentDays NoncurrentVersionExpiration/NewerNoncurrentVersions
	AbortIncompleteMultipartUpload/DaysAfterInitiation
	Transition/Days Transition/StorageClass
	NoncurrentVersionTransition/NoncurrentDays NoncurrentVersionTransition/StorageClass`)

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// otherElements names what a lifecycle document has beyond ruleElements.
func otherElements(document []byte) ([]string, error) {
	var parsed struct {
		Rules []struct {
			ID       string
			Children []element `xml:",any"`
		} `xml:"Rule"`
	}
	if err := xml.Unmarshal(document, &parsed); err != nil {
		return nil, err
	}
	var others []string
	for _, rule := range parsed.Rules {
		seen := map[string]bool{}
		visitLeaves("", rule.Children, func(path, text string) {
			switch {
			case text == "" || text == "false":
			case seen[path] && !strings.HasPrefix(path, "Filter/And/Tag/"):
				others = append(others, fmt.Sprintf("the rule %q has more than one %s", rule.ID, path))
			case !slices.Contains(ruleElements, path), path == "Expiration/Date" && !strings.Contains(text, "T00:00:00"):
				others = append(others, fmt.Sprintf("the rule %q has %s = %s", rule.ID, path, text))
			}
			seen[path] = true
		})
	}
	return sortedSet(others), nil
}

func visitLeaves(prefix string, elements []element, visit func(path, text string)) {
	for _, e := range elements {
		if len(e.Children) == 0 {
			visit(prefix+e.XMLName.Local, strings.TrimSpace(e.Text))
		}
		visitLeaves(prefix+e.XMLName.Local+"/", e.Children, visit)
	}
}
