package mongodb

import (
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

var leadingComments = regexp.MustCompile(`^\x{FEFF}?(\s*//[^\n]*\n)+`)

// dropComments upgrades JSON from state of schema version 0, where it may start with lines of comment.
func dropComments(texts ...*types.String) {
	for _, text := range texts {
		if comments := leadingComments.FindString(text.ValueString()); comments != "" {
			*text = types.StringValue(text.ValueString()[len(comments):])
		}
	}
}
