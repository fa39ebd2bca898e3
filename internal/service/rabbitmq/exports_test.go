package rabbitmq

// The finders, for the acceptance tests' exists and destroy checks.
var (
	FindBinding         = findBinding
	FindExchange        = findExchange
	FindGlobalParameter = findGlobalParameter
	FindPermission      = findPermission
	FindPolicy          = findPolicy
	FindQueue           = findQueue
	FindShovel          = findShovel
	FindTopicPermission = findTopicPermission
	FindUpstream        = findUpstream
	FindUser            = findUser
	FindVhostAccess     = findVhostAccess
	FindVhost           = findVhost
)
