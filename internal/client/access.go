package client

// Way is how an account comes by a privilege.
type Way string

// The ways. An account with no access at all has one Access, whose way is WayNone.
const (
	WayDirect        Way = "direct"
	WayRole          Way = "role"
	WayPublic        Way = "public"
	WayOwnership     Way = "ownership"
	WayBuiltInRole   Way = "built_in_role"
	WayPattern       Way = "pattern"
	WayAdministrator Way = "administrator"
	WayNone          Way = "none"
)

// AccessQuery asks who has access. A field that is empty leaves nothing out.
type AccessQuery struct {
	// Scope is the database or vhost.
	Scope, Object, Privilege string
}

// Account is a user or a role, with the part of its effective access that an AccessQuery asks about.
type Account struct {
	Name     string
	CanLogin bool
	// Administrator says that it has, or can give itself, every right.
	Administrator bool
	Access        []Access
}

// Access is one privilege on one object, or on all that a pattern matches.
type Access struct {
	Privilege, Object string
	Way               Way
	// Through is the role or the pattern that the way leads through, if any.
	Through string
}
