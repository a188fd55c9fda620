module report {
    requires jackson.databind;
    requires java.logging;

    opens report;
}
