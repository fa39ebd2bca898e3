package rabbitmq

import (
	"slices"
	"strings"
)

// The tags of a user that give rights.
const (
	TagAdministrator = "administrator"
	TagImpersonator  = "impersonator"
	TagManagement    = "management"
	TagMonitoring    = "monitoring"
	TagPolicymaker   = "policymaker"
)

// tagProtected keeps the management API from changing or deleting a user, since RabbitMQ 4.2.
const tagProtected = "protected"

var rightTags = []string{TagAdministrator, TagImpersonator, TagManagement, TagMonitoring, TagPolicymaker}

// CanonicalTags sorts a user's tags, and writes those that give rights in lower case, where alone they do.
func CanonicalTags(tags []string) []string {
	canonical := make([]string, len(tags))
	for i, tag := range tags {
		if canonical[i] = tag; isMiscased(tag) {
			canonical[i] = strings.ToLower(tag)
		}
	}
	slices.Sort(canonical)
	return slices.Compact(canonical)
}

// MiscasedTags returns the user's tags that look as if they gave rights, and give none.
func (u User) MiscasedTags() []string {
	return slices.DeleteFunc(slices.Clone(u.Tags), func(tag string) bool { return !isMiscased(tag) })
}

// IsProtected reports whether the server refuses to change or delete a user with these tags.
func (c *Client) IsProtected(tags []string) bool {
	return slices.Contains(tags, tagProtected) && c.Product().AtLeast("4.2")
}

func isMiscased(tag string) bool {
	return tag != strings.ToLower(tag) && slices.Contains(rightTags, strings.ToLower(tag))
}
