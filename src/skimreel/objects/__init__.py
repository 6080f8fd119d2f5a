"""Find one particular object, after Sivic and Zisserman's Video Google."""
