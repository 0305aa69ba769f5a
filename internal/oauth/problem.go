package oauth

import "strconv"

// ProblemKind is a reason why published metadata cannot be used.
type ProblemKind string

// The kinds of problem.
const (
	// ResourceMismatch is metadata that describes another resource.
	ResourceMismatch ProblemKind = "resource_mismatch"
	// IssuerMismatch is metadata that names another issuer than was asked.
	IssuerMismatch ProblemKind = "issuer_mismatch"
	// Insecure is a URL that is neither HTTPS nor on loopback.
	Insecure ProblemKind = "insecure"
	// PrivateAddress is a private address that a public server named.
	PrivateAddress ProblemKind = "private_address"
	// NoResourceMetadata is a challenge that points at no metadata.
	NoResourceMetadata ProblemKind = "no_resource_metadata"
	// NoIssuerMetadata is an issuer that answers, but publishes no metadata.
	NoIssuerMetadata ProblemKind = "no_issuer_metadata"
	// IssuerDown is an issuer that does not answer, or fails.
	IssuerDown ProblemKind = "issuer_down"
)

// Problem is why a sign-in cannot start. Got is the offending value, as the
// server wrote it; a mismatch also has the value that was wanted.
type Problem struct {
	Kind      ProblemKind
	Want, Got string
}

// Describe is the problem as a clause. show makes a server's text fit to show.
func (p *Problem) Describe(show func(string) string) string {
	want, got := show(p.Want), show(p.Got)
	switch p.Kind {
	case ResourceMismatch:
		return "the metadata describes the resource " + got + ", not " + want
	case IssuerMismatch:
		return "the metadata names the issuer " + got + ", not " + want
	case Insecure:
		return strconv.Quote(got) + " is not an HTTPS URL"
	case PrivateAddress:
		return "a public server points at the private address " + got
	case NoResourceMetadata:
		return "the challenge points at " + got + ", which has no metadata"
	case NoIssuerMetadata:
		return "the issuer " + got + " publishes no metadata"
	default:
		return "the issuer " + got + " is not answering"
	}
}
